"""All that the report and the public page say about an experiment. None of it is a row."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from registry.core.claims import Claim
from registry.core.verdict import Record, Verdict
from registry.evidence import leakage
from registry.evidence.methods import methods_paragraph
from registry.evidence.models import Withdrawal
from registry.evidence.sharing import withdrawal_of
from registry.evidence.verdicts import record_of
from registry.experiments.models import Experiment, TargetContract
from registry.folds.models import FoldRegistry
from registry.ledger.signing import public_key
from registry.plans import documents, parts
from registry.plans.models import PlanVersion
from registry.plans.sections import sections_of
from registry.release import trail
from registry.release.exports import results_json
from registry.runs.models import Kind
from registry.tables.models import TableVersion
from registry.tables.versions import latest_version, supplements

SHOWN_ACCESSES = 50


@dataclass(frozen=True)
class Registration:
    experiment: Experiment
    anonymous: bool
    record: Record

    @classmethod
    def of(cls, experiment: Experiment, *, anonymous: bool) -> Self:
        return cls(experiment, anonymous, record_of(experiment))

    @cached_property
    def verdict(self) -> Verdict:
        return self.record.verdict()

    @cached_property
    def withdrawal(self) -> Withdrawal | None:
        return withdrawal_of(self.experiment)

    @cached_property
    def people(self) -> list[str]:
        members = self.experiment.memberships.filter(is_active=True).select_related("user")
        return [] if self.anonymous else [str(member) for member in members]

    @cached_property
    def plans(self) -> list[PlanVersion]:
        return list(self.experiment.plans.select_related("review__reviewer"))

    @cached_property
    def plan(self) -> PlanVersion | None:
        """The version that earned the latest round's score, or else the one in force."""
        if score := self.record.scores.get(self.record.round):
            return self.plans[score["plan_version"] - 1]
        return self.plans[-1] if self.plans else None

    def versions(self) -> list[dict[str, Any]]:
        log = documents.amendment_log(self.plans, self.anonymous)
        return [
            {
                "plan": plan,
                "approval": f"{documents.approval(plan, self.anonymous)} {documents.consequence(plan)}",
                "sections": sections_of(plan.content["parts"], log[: plan.number - 1]),
            }
            for plan in reversed(self.plans)
        ]

    @cached_property
    def parts(self) -> dict[str, Any]:
        return self.plan.content["parts"] if self.plan else parts.gather(self.experiment)

    @property
    def subject(self) -> str:
        return Claim(self.parts["task_card"]["content"]["claim"]).subject

    @property
    def table(self) -> TableVersion | None:
        return self.plan.table_version if self.plan else latest_version(self.experiment)

    @property
    def contract(self) -> TargetContract:
        return self.plan.contract if self.plan else self.experiment.contract()

    @cached_property
    def fold_registries(self) -> list[FoldRegistry]:
        return list(self.experiment.fold_registries.all())

    @property
    def folds(self) -> FoldRegistry | None:
        return self.plan.fold_registry if self.plan else next(reversed(self.fold_registries), None)

    @cached_property
    def results(self) -> list[dict[str, Any]]:
        return results_json(self.experiment, self.anonymous)

    @cached_property
    def accesses(self) -> list[dict[str, Any]]:
        """The latest of each outcome, so that a flood of refusals cannot push an opening out of sight."""
        latest = (
            trail.trail(self.experiment, outcome=outcome).reverse()[:SHOWN_ACCESSES] for outcome in trail.OUTCOMES
        )
        shown = sorted((entry for entries in latest for entry in entries), key=lambda entry: entry.number)
        lines = [trail.described(entry, anonymous=self.anonymous) for entry in shown]
        hidden = dict.fromkeys(line["actor"] for line in lines if self.anonymous and line["actor"])
        aliases = {actor: f"Person {number}" for number, actor in enumerate(hidden, 1)}
        return [
            line | {"actor": aliases[line["actor"]], "named": True} if line["actor"] in aliases else line
            for line in lines
        ]

    @property
    def has_more_accesses(self) -> bool:
        return len(self.accesses) >= SHOWN_ACCESSES

    def methods(self) -> str:
        return methods_paragraph(self.plan, self.record, self.results) if self.plan else ""

    def leakage(self) -> list[leakage.Answer]:
        if not self.plan:
            return []
        # The audit that the plan pins never saw a test that was supplied afterwards.
        later = {"audit": parts.audit_of(self.experiment)} if supplements(self.plan.table_version).exists() else {}
        uploaded = any(scored["result"]["predictions"] for scored in self.results)
        elsewhere = uploaded or self.experiment.runs.filter(kind=Kind.UPLOADED).exists()
        return leakage.Sheet(self.parts | later, self.record, elsewhere).answers()

    @property
    def key(self) -> str:
        return public_key()
