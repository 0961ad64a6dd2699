"""What a new run stands on: whatever the frozen plan pins, or else the latest of everything."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from django.urls import reverse

from predictors import register
from predictors.eligibility import Columns, why_unusable
from registry.core.claims import Claim, Task
from registry.core.errors import InputError
from registry.core.learning import CANDIDATES, Workflow, default_baseline
from registry.core.roles import HeaderIndex
from registry.core.scoring import default_metric
from registry.experiments.models import Experiment, TargetContract, TaskCard
from registry.experiments.refusals import Blocked
from registry.folds.models import FoldRegistry
from registry.folds.registries import latest_registry, why_outdated
from registry.plans.frozen import latest_plan
from registry.plans.models import PlanVersion
from registry.runs.terms import Terms
from registry.seal.columns import Marks
from registry.tables.layout import Layout
from registry.tables.models import TableVersion
from registry.tables.versions import current_version


@dataclass(frozen=True)
class Basis:
    experiment: Experiment
    plan: PlanVersion | None
    version: TableVersion
    registry: FoldRegistry | None
    card: TaskCard
    contract: TargetContract

    @classmethod
    def of(cls, plan: PlanVersion) -> Basis:
        return cls(plan.experiment, plan, plan.table_version, plan.fold_registry, plan.task_card, plan.contract)

    @property
    def identity(self) -> tuple[object, ...]:
        return self.plan, self.version, self.registry, self.contract

    @property
    def choices(self) -> Mapping[str, Any]:
        return self.plan.choices if self.plan else {}

    @property
    def seed(self) -> int:
        return self.choices.get("seed", 0)

    @property
    def candidates(self) -> list[str]:
        return self.choices.get("candidates", [])

    @property
    def planned_models(self) -> list[str]:
        return [self.terms.baseline.model, *self.candidates] if self.plan else []

    @cached_property
    def terms(self) -> Terms:
        task, choices, contract = Task(self.contract.type), self.choices, self.contract
        baseline = Workflow(choices["baseline"], choices["baseline_settings"]) if choices else default_baseline(task)
        limits = {name: getattr(contract, name) for name in ("unit", "minimum", "maximum", "missing_codes")}
        return Terms(
            task=task,
            contract={"positive": contract.positive_class, **limits},
            claim=Claim(self.card.claim),
            protect=self._columns(self.card.protects, "a column to keep apart") or None,
            buffer=self.card.buffer,
            cutoff=self.card.cutoff or None,
            baseline=replace(baseline, seed=self.seed).checked(task),
            metric=choices.get("metric") or default_metric(task).key,
            subgroups=choices.get("subgroups", []),
        )

    @cached_property
    def feature_sets(self) -> dict[str, list[str]]:
        """Columns by name, the primary set first."""
        ordered = sorted(self._register["feature_sets"], key=lambda each: not each["primary"])
        return {each["name"]: each["columns"] for each in ordered}

    @cached_property
    def eligible_columns(self) -> set[str]:
        outcomes = Layout.from_json(self.version.setup.layout).label_columns
        columns = Columns(self.version.headers, outcomes, Marks.of(self.experiment).labels)
        return {columns.of(entry) for entry in self._register["entries"] if not why_unusable(entry, columns)}

    def name_of(self, features: Sequence[str]) -> str:
        """The feature set that has exactly these columns, if one does."""
        return next((name for name, columns in self.feature_sets.items() if set(columns) == set(features)), "")

    def features(self, feature_set: str = "", features: Sequence[str] = ()) -> list[str]:
        """These columns, or else this set, or else the primary one, or else every column with no other role."""
        if feature_set and feature_set not in self.feature_sets:
            known = f"Choose from {', '.join(self.feature_sets)}." if self.feature_sets else "None is saved yet."
            raise InputError(f"There is no feature set “{feature_set}”. {known}", setting="feature_set")
        if not features and self.feature_sets:
            features = self.feature_sets[feature_set or next(iter(self.feature_sets))]
        return self._predictors(features or self._unclaimed_columns(), "features")

    def usual_parameters(self, model: str) -> Mapping[str, Any]:
        if model == self.terms.baseline.model:
            return self.terms.baseline.parameters
        return {"horizon": self.card.horizon} if model == "persistence" else {}

    def workflow(
        self,
        *,
        model: str,
        parameters: Mapping[str, Any] | None = None,
        feature_set: str = "",
        features: Sequence[str] = (),
        seed: int | None = None,
        threshold: float | None = None,
    ) -> Workflow:
        """A checked workflow, in which whatever is not given follows the plan."""
        settings = {**self.usual_parameters(model), **(parameters or {})}
        workflow = Workflow(model, settings, (), self.seed if seed is None else seed, threshold).checked(
            self.terms.task
        )
        if model in CANDIDATES:
            return replace(workflow, features=self.features(feature_set, features))
        for column in self._predictors(workflow.columns, "column"):
            workflow = replace(workflow, parameters={**workflow.parameters, "column": column}, features=[column])
        return workflow

    @cached_property
    def _register(self) -> Mapping[str, Any]:
        return self.plan.register if self.plan else register.snapshot(self.experiment)

    def _unclaimed_columns(self) -> list[str]:
        marks = Marks.of(self.experiment)
        return [name for name in self.version.roles.predictor_columns(self.version.headers) if not marks.is_label(name)]

    def _predictors(self, names: Sequence[str], setting: str) -> list[str]:
        columns = self._columns(names, setting)
        if (target := self.version.roles.target) in columns:
            raise InputError(f"“{target}” is the target, so it cannot be a predictor.", setting=setting)
        return columns

    def _columns(self, names: Sequence[str], setting: str) -> list[str]:
        index = HeaderIndex(self.version.headers)
        return list(dict.fromkeys(index.require(name, setting) for name in names))


class NotReady(Blocked):
    """No run can start until a step has been taken on the page at `url`."""

    def __init__(self, message: str, experiment: Experiment, page: str) -> None:
        super().__init__(message)
        self.url = reverse(page, args=[experiment.id])


def require_basis(experiment: Experiment, *, needs_folds: bool = True) -> Basis:
    if plan := latest_plan(experiment):
        return Basis.of(plan)
    version, registry, contract = current_version(experiment), latest_registry(experiment), experiment.contract()
    if not version:
        raise NotReady("Runs need a table that is built and up to date.", experiment, "tables:table")
    if not contract.type:
        raise NotReady("Runs need to know the target's type.", experiment, "experiments:contract")
    if not version.reconciliation["development"]:
        raise NotReady("Runs need development rows: reserve the final test.", experiment, "folds:folds")
    if needs_folds and (why := why_outdated(registry, version) if registry else "Runs need saved folds."):
        raise NotReady(why, experiment, "folds:folds")
    return Basis(experiment, None, version, registry, experiment.task_card(), contract)


def find_basis(experiment: Experiment, *, needs_folds: bool = True) -> tuple[Basis | None, NotReady | None]:
    try:
        return require_basis(experiment, needs_folds=needs_folds), None
    except NotReady as obstacle:
        return None, obstacle
