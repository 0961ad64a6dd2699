from typing import Any

from registry.core import splitting
from registry.core.errors import InputError
from registry.experiments.jobs import actor_of, experiment_of
from registry.experiments.refreshing import REFRESH
from registry.folds import actions, reserving
from registry.folds.dividing import divide
from registry.folds.proposing import Declared, Given
from registry.jobs.registry import job
from registry.jobs.running import Run
from registry.seal.files import shelf
from registry.tables.building import ensure_version
from registry.tables.versions import require_table

TIME_LIMIT = 30 * 60


@job(actions.RESERVE, queue="audits", time_limit=TIME_LIMIT)
def reserve(run: Run, *, given: Given, with_folds: bool, folds: Given) -> None:
    declared = _declared(run)
    run.progress(0.4, "Drawing the final test")
    draft, design = reserving.prepare(declared, declared.reservation(given))
    with run.finishing():
        actions.record_reservation(actor=actor_of(run), version=declared.version, draft=draft, design=design)
        if with_folds or design["holdout"]:
            run.follow_with(actions.SAVE, given={"seed": design["seed"], **folds}, optional=True)
        else:
            run.follow_with(REFRESH)


@job(actions.SAVE, queue="audits", time_limit=TIME_LIMIT)
def save_folds(run: Run, *, given: Given, listing: str | None = None, optional: bool = False) -> None:
    declared = _declared(run)
    run.progress(0.4, "Drawing the folds")
    run.follow_with(REFRESH)
    try:
        division = divide(declared, given, listing)
        if optional and declared.roles.fold and division.summary["crossing"]:
            division = divide(declared, {**given, "shares": declared.usual_shares})
    except InputError as error:
        if not optional:
            raise
        # The reservation before it stands, and the job must not suggest otherwise.
        run.result = {"folds_not_saved": str(error)}
        return
    file = shelf.keep_table(splitting.to_table(division.folds, division.table))
    with run.finishing():
        actions.record_folds(actor=actor_of(run), version=declared.version, division=division, file=file)


@job(actions.PREVIEW_SIDES, queue="audits", time_limit=TIME_LIMIT)
def preview_sides(run: Run, *, given: Given, **_: Any) -> None:
    declared = _declared(run)
    run.result = reserving.preview(declared, declared.reservation(given))


@job(actions.PREVIEW_FOLDS, queue="audits", time_limit=TIME_LIMIT)
def preview_folds(run: Run, *, given: Given, **_: Any) -> None:
    division = divide(_declared(run), given)
    run.result = {"summary": division.summary, "sketch": division.sketch}


def _declared(run: Run) -> Declared:
    experiment = experiment_of(run)
    run.progress(0.1, "Reading the table")
    return Declared(experiment, ensure_version(experiment) or require_table(experiment))
