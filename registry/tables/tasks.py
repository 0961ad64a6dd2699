from typing import Any

from registry.experiments.acting import Event
from registry.experiments.jobs import actor_of, experiment_of
from registry.experiments.permissions import May, role_of, roles_that
from registry.experiments.refreshing import REFRESH
from registry.experiments.refusals import Forbidden
from registry.jobs.registry import job
from registry.jobs.running import Run
from registry.tables import adopting, versions
from registry.tables.building import intake
from registry.tables.models import Source
from registry.tables.sources import INSPECT, SET_UP

HOUR = 3600

INSPECTED = Event("source.inspected", "read the headers and types of “{name}”")


@job(INSPECT, queue="audits", time_limit=HOUR)
def inspect_source(run: Run, *, source: str) -> None:
    if not (unused := _unused(source)):
        return
    run.progress(0.1, "Reading the file")
    intake.inspect(unused)
    with run.finishing():
        if Source.objects.filter(id=source, setup=None).update(columns=unused.columns, rows=unused.rows):
            INSPECTED.record(unused.experiment, None, source=source, private={"name": unused.name})


@job(SET_UP, queue="audits", time_limit=HOUR)
def set_up_table(run: Run, *, source: str | None, wanted: dict[str, Any]) -> None:
    experiment, actor = experiment_of(run), actor_of(run)
    trial = intake.attempt(experiment, _unused(source), wanted, run.progress)
    with run.finishing():
        if role_of(actor, experiment) not in roles_that(May.UPLOAD):
            raise Forbidden("Whoever asked for this may no longer change the table. Someone who may can ask again.")
        if versions.current_layout(experiment) != trial.before:
            run.follow_with(SET_UP, source=source, wanted=wanted)
        elif proposal := adopting.submit_if_needed(actor, experiment, trial, wanted):
            run.result = {"proposal": proposal.id}
        else:
            if trial.layout != trial.before:
                adopting.adopt(actor, experiment, trial)
            run.follow_with(REFRESH)


def _unused(source_id: str | None) -> Source | None:
    """The source, unless an earlier attempt has put it to use. Its sheets are noted even if it cannot be read."""
    source = Source.objects.filter(id=source_id, setup=None).first() if source_id else None
    if source:
        source.sheets = intake.list_sheets(source)
        source.save(update_fields=["sheets"])
    return source
