"""Runs as JSON, for the API and the evidence package."""

from typing import Any

from registry.experiments.models import Experiment
from registry.runs.listing import runs_of
from registry.runs.models import Kind, Run


def runs_json(experiment: Experiment, anonymous: bool = False) -> list[dict[str, Any]]:
    """Every run, oldest first, with nothing by row. Anonymous ones lack people, provenance and all values of cells."""
    runs = runs_of(experiment).order_by("number")
    if anonymous:
        # A ladder names only designs; other summaries name folds, classes and subgroups.
        return [_anonymous(run) | {"summary": summary_of(run) if run.kind == Kind.LADDER else None} for run in runs]
    return [described(run) | {"summary": summary_of(run)} for run in runs]


def described(run: Any) -> dict[str, Any]:
    """Takes a run from `runs_of`."""
    return {
        "number": run.number,
        "kind": run.kind,
        "name": run.name,
        "author": run.author.username,
        "created_at": run.created_at.isoformat(),
        "state": run.state,
        "exploratory": run.exploratory,
        "departures": [{"key": each.value, "text": each.label} for each in run.all_departures],
        "uses_budget": run.uses_budget,
        "plan_version": run.plan_number,
        "table_version": run.table_version_number,
        "fold_registry": run.fold_registry_number,
        "workflow": run.workflow_json,
        "feature_set": run.feature_set,
        "baseline": run.terms_json["baseline"],
        "metric": run.terms.metric,
        "provenance": run.provenance,
        "scores": run.outcome.headline if run.outcome else None,
        "checksum": run.outcome.checksum if run.outcome else None,
    }


def summary_of(run: Run, *, with_rows: bool = False) -> dict[str, Any] | None:
    """Residuals show single rows, even as a histogram, so they are only for those who may read rows."""
    if not run.outcome:
        return None
    return {name: part for name, part in run.outcome.summary.items() if with_rows or name != "residuals"}


def _anonymous(run: Run) -> dict[str, Any]:
    hidden: dict[str, Any] = {"author": None, "provenance": {}}
    if run.kind == Kind.UPLOADED:
        # Free-form settings often hold a path with somebody's name in it.
        hidden["workflow"] = run.workflow_json | {"parameters": {}}
    return described(run) | hidden
