"""The plan that a freeze would make now, what stands in its way, and what it would cost."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.urls import reverse

from audit.steps import audit_step
from predictors.steps import predictors_step
from registry.core.hashing import checksum
from registry.experiments.models import Experiment
from registry.experiments.steps import Blocker, Step, target_step, task_step
from registry.experiments.versions import Difference
from registry.folds.steps import folds_step, reserve_step
from registry.plans import drafts, parts
from registry.plans.frozen import latest_plan
from registry.plans.models import PlanVersion
from registry.plans.sections import DECLARATION, differences
from registry.reviews.models import Proposal
from registry.seal.models import Round, State
from registry.seal.rounds import current_round
from registry.tables.steps import table_step

KIND = "plan"
#: The steps that come before the plan, in the order of the task list.
EARLIER_STEPS = (task_step, table_step, target_step, reserve_step, predictors_step, audit_step, folds_step)


def open_proposal(experiment: Experiment) -> Proposal | None:
    return experiment.proposals.open().filter(kind=KIND).last()


def opened_rounds(experiment: Experiment) -> list[Round]:
    return list(experiment.rounds.filter(state__in=[State.OPENED, State.SCORED]))


def spending_warning(rounds: list[int], *, prose_only: bool) -> str:
    if not rounds:
        return ""
    unless = "It changes prose only, so it spends nothing if it is approved as editorial. Otherwise it"
    subject = unless if prose_only else "Approving the amendment"
    return (
        f"The final test of round {', '.join(map(str, rounds))} has been opened, "
        "so it could have shaped this amendment. "
        f"{subject} spends that test: this is logged as a release of its labels, and its "
        "rows become development data for good. A score already earned stays with the plan version that earned it. "
        "A new score needs a new round, on new rows."
    )


@dataclass(frozen=True)
class NextPlan:
    """A snapshot: make a new one after any change."""

    experiment: Experiment

    @cached_property
    def previous(self) -> PlanVersion | None:
        return latest_plan(self.experiment)

    @property
    def number(self) -> int:
        return self.previous.number + 1 if self.previous else 1

    @cached_property
    def drift(self) -> list[Difference]:
        """How today's parts differ from those in force."""
        return differences(self._pinned, self._compared) if self.previous else []

    @cached_property
    def prose_only(self) -> bool:
        return self._same_rows and parts.substance(self._pinned) == parts.substance(self._compared)

    @cached_property
    def parts(self) -> dict[str, Any]:
        """What would be pinned. Rewording keeps the table, folds and audit that the plan already has."""
        kept = ("table", "final_test", "folds", "audit") if self.prose_only else ()
        return self._today | {name: self._pinned[name] for name in kept}

    @cached_property
    def changes(self) -> list[Difference]:
        return differences(self._pinned, self.parts) if self.previous else []

    @cached_property
    def at_stake(self) -> list[Round]:
        """The rounds that an amendment would spend."""
        return opened_rounds(self.experiment) if self.previous else []

    @property
    def warning(self) -> str:
        return spending_warning([round.number for round in self.at_stake], prose_only=self.prose_only)

    @property
    def checksum(self) -> str:
        """Names what a person saw on checking their answers, so that nothing else is sent in their name."""
        return _short_checksum(self.content(None))

    def content(self, amendment: Mapping[str, str] | None) -> dict[str, Any]:
        return {
            "version": self.number,
            "follows": self.previous.checksum if self.previous else None,
            "declaration": DECLARATION,
            "parts": self.parts,
            "amendment": dict(amendment) if amendment else None,
            "prose_only": self.prose_only,
            "opened_rounds": [round.number for round in self.at_stake],
        }

    def matches(self, proposal: Proposal) -> bool:
        return _short_checksum(self.content(proposal.content["amendment"])) == _short_checksum(proposal.content)

    @cached_property
    def blockers(self) -> list[Blocker]:
        if self._same_rows and not self.drift:
            return [
                Blocker("Nothing has changed since the plan was frozen. Draft a change first.", self._url("plans:edit"))
            ]
        # Rewording must stay possible whatever a test supplied since then does to the audit.
        steps = (task_step, target_step) if self.prose_only else EARLIER_STEPS
        found = [blocker for step in steps for blocker in self._blockers_of(step(self.experiment))]
        return [*self._spent_blockers(), *found, *self._own_blockers()]

    def _blockers_of(self, step: Step) -> list[Blocker]:
        if step.needs and not step.blockers:
            return [Blocker(f"{step.title}: this needs {step.needs}.", step.url)]
        return step.blockers

    def _spent_blockers(self) -> list[Blocker]:
        if (round := current_round(self.experiment)).state != State.SPENT:
            return []
        text = (
            f"The final test of round {round.number} is spent, and can never be scored under another plan. "
            "The honest way on is a new round: upload rows that nobody has used and reserve them, "
            "or declare that they will be collected later."
        )
        return [Blocker(text, self._url("folds:folds"))]

    def _own_blockers(self) -> list[Blocker]:
        draft, url = drafts.current_draft(self.experiment), self._url("plans:edit")
        found = [Blocker(error.message, url) for error in drafts.misfits(self.experiment, draft.content())]
        if (missing := draft.unanswered()) and self._today["contract"]["content"]["type"]:
            found.append(Blocker(f"The plan still needs: {', '.join(missing).lower()}.", url))
        return found

    @cached_property
    def _today(self) -> dict[str, Any]:
        return parts.gather(self.experiment)

    @property
    def _pinned(self) -> dict[str, Any]:
        return self.previous.content["parts"] if self.previous else {}

    @cached_property
    def _same_rows(self) -> bool:
        return self.previous is not None and parts.has_same_rows(self.previous)

    @property
    def _compared(self) -> dict[str, Any]:
        return self._today | {name: self._pinned[name] for name in ("table", "final_test") if self._same_rows}

    def _url(self, name: str) -> str:
        return reverse(name, args=[self.experiment.id])


def _short_checksum(content: Mapping[str, Any]) -> str:
    """The register's own checksum stands in for its entries, which take a page too long to hash."""
    register = content["parts"]["register"]
    versions = [entry["version"] for entry in register["entries"]]
    return checksum({**content, "parts": content["parts"] | {"register": [register["checksum"], versions]}})
