"""Whether a run is confirmatory or exploratory, and what is left of the tuning budget."""

from dataclasses import dataclass

from registry.core.learning import CANDIDATES, Workflow
from registry.core.roles import loosely
from registry.experiments.jobs import jobs_of
from registry.experiments.models import Experiment
from registry.plans.models import PlanVersion
from registry.runs.basis import Basis
from registry.runs.models import Departure, Kind, Run
from registry.seal.models import State


@dataclass(frozen=True)
class Budget:
    used: int
    #: None until a plan is frozen.
    allowed: int | None

    @property
    def is_spent(self) -> bool:
        return self.allowed is not None and self.used >= self.allowed


def budget(experiment: Experiment, plan: PlanVersion | None) -> Budget:
    """Every run with a result counts, those before the freeze too. Only the baseline itself is free."""
    used = experiment.runs.filter(uses_budget=True, result__isnull=False).count()
    return Budget(used, plan.choices["budget"] if plan else None)


def is_the_baseline(basis: Basis, workflow: Workflow) -> bool:
    baseline = basis.terms.baseline
    return (workflow.model, workflow.parameters, workflow.threshold) == (baseline.model, baseline.parameters, None)


def departures_at_start(basis: Basis, kind: Kind, workflow: Workflow) -> list[str]:
    planned = basis.plan is not None
    found = {
        Departure.BEFORE_FREEZE: not planned,
        Departure.MODEL: planned and not _is_named(basis, kind, workflow),
        Departure.FEATURES: planned and kind != Kind.BASELINE and not basis.name_of(workflow.features),
        Departure.SEED: planned and workflow.seed != basis.seed,
        Departure.INELIGIBLE: not set(workflow.features) <= basis.eligible_columns,
        Departure.OTHER_FOLDS: kind == Kind.LADDER,
    }
    return [departure.value for departure, applies in found.items() if applies]


def departures_at_end(run: Run) -> list[str]:
    found = {
        Departure.OVER_BUDGET: run.uses_budget and budget(run.experiment, run.plan).is_spent,
        Departure.AFTER_TEST: run.plan is not None and run.plan.round.state not in (State.UNRESERVED, State.SEALED),
    }
    return [departure.value for departure, applies in found.items() if applies]


def still_to_run(basis: Basis) -> list[Workflow]:
    """The plan's baseline, then its built-in candidates on each feature set, less those done or under way."""
    if not basis.plan:
        return []
    experiment, task = basis.experiment, basis.terms.task
    under_way = experiment.runs.filter(job_id__in=jobs_of(experiment).unfinished().values("id"))
    # An amendment that leaves the rows, folds and terms alone does not call for the same runs again.
    footing = {"table_version": basis.version, "fold_registry": basis.registry, "terms_json": basis.terms.as_json()}
    started = (under_way | experiment.runs.filter(result__isnull=False)).filter(plan__isnull=False, **footing)
    tried = {
        (run.workflow.model, basis.name_of(run.workflow.features))
        for run in started.filter(kind=Kind.CANDIDATE)
        if run.plan_id == basis.plan.id or not run.departures
    }
    models = [model.key for model in CANDIDATES.for_task(task) if model.key in basis.plan.choices["candidates"]]
    candidates = [
        basis.workflow(model=model, feature_set=name)
        for name, columns in basis.feature_sets.items()
        for model in models
        if (model, basis.name_of(columns)) not in tried
    ]
    room = (
        basis.plan.choices["budget"] - budget(experiment, basis.plan).used - under_way.filter(uses_budget=True).count()
    )
    baseline = [] if started.filter(uses_budget=False).exists() else [basis.terms.baseline]
    return baseline + candidates[: max(room, 0)]


def _is_named(basis: Basis, kind: Kind, workflow: Workflow) -> bool:
    if kind == Kind.BASELINE:
        return is_the_baseline(basis, workflow)
    return loosely(workflow.model) in map(loosely, basis.candidates)
