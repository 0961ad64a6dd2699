"""The final workflow: what a request names, and what the first release fixes."""

from collections.abc import Mapping
from typing import Any

from registry.core.claims import Task
from registry.core.errors import InputError
from registry.core.learning import CANDIDATES, Workflow
from registry.core.roles import loosely
from registry.core.scoring import METRICS
from registry.experiments.versions import is_blank
from registry.plans.models import PlanVersion
from registry.runs.actions import storable
from registry.runs.models import Departure, Kind, Run

Json = dict[str, Any]


def name_workflow(plan: PlanVersion, *, run: int | None = None, code_version: str = "", **given: Any) -> Json:
    """The workflow of a run or of a named model; with neither, that of the best confirmatory run."""
    given = {name: value for name, value in given.items() if is_given(value)}
    if run is None and "model" in given:
        return _workflow(plan, code_version=code_version, **given)
    chosen = _numbered(plan, run) if run is not None else best_run(plan)
    if chosen is None:
        raise InputError("Name the final model, or the run that it comes from.", setting="model")
    stored = _of_run(plan, chosen)
    if changed := [name for name in given if name != "threshold" and given[name] != stored.get(name)]:
        message = f"Run {chosen.number} has its own {changed[0].replace('_', ' ')}. Name a run or a model, not both."
        raise InputError(message, setting=changed[0])
    code_version = code_version or chosen.provenance.get("git_commit", "")
    return _workflow(plan, **stored | given, run=chosen, code_version=code_version)


def is_given(value: Any) -> bool:
    return not is_blank(value) and value is not False


def as_fittable(workflow: Json) -> Workflow:
    return Workflow(
        workflow["model"], workflow["settings"], workflow["features"], workflow["seed"], workflow["threshold"]
    )


def usable_runs(plan: PlanVersion) -> list[Run]:
    """Finished runs on one of the plan's feature sets: the confirmatory first, and then the best."""
    finished = plan.experiment.runs.filter(kind__in=[Kind.CANDIDATE, Kind.UPLOADED], result__isnull=False)
    runs = finished.select_related("result").defer("result__summary").order_by("number")
    metric = METRICS[plan.choices["metric"]]

    def rank(run: Run) -> tuple[bool, bool, float]:
        score = mean_score(plan, run)
        return run.exploratory, score is None, 0 if score is None else -float(metric.gain(score, 0.0))

    return sorted((run for run in runs if _feature_set_of(plan, run)), key=rank)


def best_run(plan: PlanVersion) -> Run | None:
    return next((run for run in usable_runs(plan) if not run.exploratory and mean_score(plan, run) is not None), None)


def mean_score(plan: PlanVersion, run: Run) -> float | None:
    """A run on other folds has no score that can be set beside the rest."""
    comparable = run.fold_registry_id == plan.fold_registry_id
    return run.result.headline.get(plan.choices["metric"], {}).get("mean") if comparable else None


def _workflow(
    plan: PlanVersion,
    *,
    model: str,
    code_version: str,
    fitted_elsewhere: bool = False,
    settings: Mapping[str, Any] | None = None,
    threshold: float | None = None,
    feature_set: str = "",
    run: Run | None = None,
) -> Json:
    feature_set, task = feature_set or plan.primary_set, Task(plan.contract.type)
    if feature_set not in plan.feature_sets:
        raise InputError(f"The plan's feature sets are: {', '.join(plan.feature_sets)}.", setting="feature_set")
    if threshold is not None and task != Task.BINARY:
        raise InputError("Only a binary target has a decision threshold.", setting="threshold")
    built_in, settings = model in CANDIDATES and not fitted_elsewhere, storable(settings, "settings")
    workflow = {
        "model": model,
        "label": CANDIDATES[model].label if built_in else model,
        "built_in": built_in,
        "settings": dict(Workflow(model, settings).checked(task).parameters) if built_in else settings,
        "threshold": threshold,
        "seed": run.workflow.seed if run else plan.choices["seed"],
        "feature_set": feature_set,
        "features": plan.feature_sets[feature_set],
        "code_version": code_version,
        "run": run.number if run else None,
    }
    return workflow | {"exploratory": _is_outside_plan(plan, workflow)}


def _is_outside_plan(plan: PlanVersion, workflow: Json) -> bool:
    """Typing out the settings of a run that broke the plan's budget does not bring it within the plan."""
    same = [
        run
        for run in usable_runs(plan)
        if all(_of_run(plan, run)[name] == workflow[name] for name in ("model", "settings", "feature_set"))
        and run.workflow.seed == workflow["seed"]
    ]
    if any(not run.exploratory for run in same):
        return False
    is_named = loosely(workflow["model"]) in map(loosely, plan.choices["candidates"])
    over_budget = any(Departure.OVER_BUDGET in run.all_departures for run in same)
    return over_budget or not is_named or workflow["seed"] != plan.choices["seed"]


def _numbered(plan: PlanVersion, number: int) -> Run:
    if run := next((run for run in usable_runs(plan) if run.number == number), None):
        return run
    raise InputError(f"Run {number} is not a finished candidate on one of the plan's feature sets.", setting="run")


def _of_run(plan: PlanVersion, run: Run) -> Json:
    return {
        "model": run.workflow.model,
        "fitted_elsewhere": run.kind == Kind.UPLOADED,
        "settings": dict(run.workflow.parameters),
        "threshold": run.workflow.threshold,
        "feature_set": _feature_set_of(plan, run),
    }


def _feature_set_of(plan: PlanVersion, run: Run) -> str:
    alike = [name for name, columns in plan.feature_sets.items() if set(columns) == set(run.workflow.features)]
    return run.feature_set if run.feature_set in alike else next(iter(alike), "")
