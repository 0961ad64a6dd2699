"""Runs as lists show them."""

from collections.abc import Iterable

from django.db.models import F, OuterRef, QuerySet, Subquery

from registry.experiments.jobs import jobs_of
from registry.experiments.models import Experiment
from registry.jobs.models import Job
from registry.runs.models import Run


def runs_of(experiment: Experiment) -> QuerySet[Run]:
    """Newest first, each with its job's `state` and the numbers of the versions that it used."""
    state = Subquery(Job.objects.filter(id=OuterRef("job_id")).values("state"))
    versions = {f"{name}_number": F(f"{name}__number") for name in ("plan", "table_version", "fold_registry")}
    return experiment.runs.select_related("result", "author").annotate(state=state, **versions)


def job_in_hand(experiment: Experiment) -> Job | None:
    """The unfinished run that will end first, if they take equally long."""
    return jobs_of(experiment).filter(name="run").unfinished().last()


def comparable(runs: Iterable[Run], metric: str) -> list[Run]:
    """Of runs listed newest first, those scored on the same rows, folds and terms as the newest."""
    scored = [run for run in runs if run.outcome and metric in run.outcome.headline]
    return [run for run in scored if _footing(run) == _footing(scored[0])]


def _footing(run: Run) -> tuple[object, ...]:
    terms = run.terms
    return run.table_version_id, run.fold_registry_id, terms.contract, terms.baseline.model, terms.baseline.parameters
