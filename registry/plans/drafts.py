"""The draft that a plan starts from, and whether a draft's choices fit the experiment."""

import platform
from collections.abc import Iterator, Mapping
from datetime import date
from functools import cache
from importlib.metadata import version as installed_version
from typing import Any

from registry.core.claims import Claim, Task
from registry.core.errors import InputError
from registry.core.learning import BASELINES, CANDIDATES, MODELS, default_baseline
from registry.core.scoring import require_metric
from registry.experiments.models import Experiment, TaskCard
from registry.plans.models import PlanDraft
from registry.seal.columns import Marks
from registry.tables.versions import latest_version

_METRICS = {
    Task.REGRESSION: (
        "mae",
        ["rmse", "r2"],
        "It is the typical error in the target's own unit, so it can be weighed directly against what an error costs.",
    ),
    Task.BINARY: (
        "roc-auc",
        ["balanced-accuracy", "brier"],
        "It measures how well positive cases are ranked above the rest, wherever the line for acting is later drawn.",
    ),
    Task.MULTICLASS: (
        "balanced-accuracy",
        ["accuracy", "f1"],
        "It gives each class the same weight, so a model cannot do well by neglecting the rare ones.",
    ),
}
_TUNING = (
    "Start each candidate at its default settings. Compare settings on the saved folds only, "
    "and keep the one with the best mean of the primary metric. Where two are close, keep the simpler."
)
_MISSINGNESS = (
    "Missing predictor values are handled inside each training fold. A target is never imputed. "
    "Rows leave the table only by a reviewed decision, with a reason."
)


def current_draft(experiment: Experiment) -> PlanDraft:
    """The latest draft; until one is saved, Foldlock's proposal, numbered 0."""
    return experiment.plan_drafts.first() or PlanDraft(experiment=experiment, **suggestions(experiment))


def suggestions(experiment: Experiment) -> dict[str, Any]:
    """An answer to every starred question, worked out from the task and the claim."""
    card, task = experiment.task_card(), experiment.contract().type
    general = {
        "tuning": _TUNING,
        "budget": 20,
        "missingness": _MISSINGNESS,
        "software": _software(),
        "stop_conditions": (
            f"Stop and redesign, leaving the final test sealed, if no candidate beats the baseline on "
            f"{Claim(card.claim).subject} within the budget, or if a predictor turns out to leak the target."
        ),
    }
    return general | (_for_task(Task(task), card) if task else {})


def misfits(experiment: Experiment, choices: Mapping[str, Any]) -> list[InputError]:
    """What is wrong with these choices, given today's target and table. Each error names its field."""
    task = experiment.contract().type
    of_task = _task_misfits(Task(task), choices) if task else ()
    return [*of_task, *_column_misfits(experiment, choices), *_date_misfits(choices["opens_on"])]


def _for_task(task: Task, card: TaskCard) -> dict[str, Any]:
    metric, secondary, reason = _METRICS[task]
    looks_ahead = card.claim == Claim.FUTURE and task == Task.REGRESSION
    return {
        "baseline": "persistence" if looks_ahead else default_baseline(task).model,
        "baseline_settings": {"horizon": card.horizon or 0.0} if looks_ahead else {},
        "metric": metric,
        "metric_reason": reason,
        "secondary_metrics": list(secondary),
        "candidates": ["linear" if task == Task.REGRESSION else "logistic", "gradient-boosting"],
    }


@cache
def _software() -> str:
    libraries = [f"{name} {installed_version(name)}" for name in ("foldlock", "scikit-learn", "numpy")]
    return ", ".join([f"Python {platform.python_version()}", *libraries])


def _task_misfits(task: Task, choices: Mapping[str, Any]) -> Iterator[InputError]:
    for field, keys in (("metric", [choices["metric"]]), ("secondary_metrics", choices["secondary_metrics"])):
        try:
            for key in filter(None, keys):
                require_metric(key, task)
        except InputError as error:
            yield InputError(error.message, setting=field)
    for key in choices["candidates"]:
        if key in MODELS and MODELS[key] not in CANDIDATES.for_task(task):
            yield InputError(f"{MODELS[key].label} is not a candidate for a {task} target.", setting="candidates")
    if choices["baseline"]:
        yield from _baseline_misfits(task, choices["baseline"], choices["baseline_settings"])


def _baseline_misfits(task: Task, key: str, settings: Mapping[str, Any]) -> Iterator[InputError]:
    keys = [model.key for model in BASELINES.for_task(task)]
    if key not in keys:
        message = f"“{key}” is not a baseline for a {task} target. Choose from {', '.join(keys)}."
        yield InputError(message, setting="baseline")
        return
    try:
        cleaned = BASELINES[key].clean(settings)
    except InputError as error:
        yield InputError(error.message, setting="baseline")
        return
    if cleaned.get("positive_when", "learnt") != "learnt" and task != Task.BINARY:
        yield InputError("Only a binary target has a positive side of the threshold.", setting="baseline")


def _column_misfits(experiment: Experiment, choices: Mapping[str, Any]) -> Iterator[InputError]:
    table, marks = latest_version(experiment), Marks.of(experiment)
    named = [("subgroups", name) for name in choices["subgroups"]]
    if cut := choices["baseline_settings"].get("column"):
        named.append(("baseline", str(cut)))
    for field, name in named:
        if marks.is_label(name):
            yield InputError(f"“{name}” holds labels, or once did, so it cannot be used here.", setting=field)
        elif table and name not in table.headers:
            yield InputError(f"The table has no column “{name}”.", setting=field)
        elif table and field == "baseline" and table.types[name] == "text":
            yield InputError(f"A threshold needs a column of numbers, and “{name}” holds text.", setting=field)
    if table and choices["baseline"] == "persistence" and not table.roles.date:
        yield InputError("The persistence baseline needs a date column, and the table has none.", setting="baseline")


def _date_misfits(text: str) -> Iterator[InputError]:
    try:
        is_date = not text or date.fromisoformat(text).isoformat() == text
    except ValueError:
        is_date = False
    if not is_date:
        yield InputError("Write the opening date as year-month-day, such as 2030-06-01.", setting="opens_on")
