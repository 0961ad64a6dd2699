"""Actions that bring files in and ask for changes to the layout. A job tries each change before it counts."""

from collections.abc import Mapping
from typing import Any

from django.core.files import File

from registry.core.errors import InputError
from registry.core.reading import Limits, ReadSettings
from registry.experiments.acting import Event, acting
from registry.experiments.jobs import jobs_of
from registry.experiments.models import Experiment, User
from registry.experiments.permissions import May, authorise
from registry.experiments.refreshing import queue_refresh
from registry.experiments.refusals import Blocked
from registry.experiments.versions import Difference, Stale
from registry.jobs.actions import enqueue
from registry.jobs.models import Job
from registry.seal import rows
from registry.seal.files import name_of
from registry.tables import versions
from registry.tables.models import Purpose, Source

INSPECT, SET_UP = "inspect-source", "set-up-table"

UPLOADED = Event("source.uploaded", "uploaded “{name}”")
READ_AGAIN = Event("source.read-again", "asked for “{name}” to be read")
CHANGE_REQUESTED = Event("table.change-requested", "asked for a change to the table's {what}")


def upload(
    *,
    actor: User,
    experiment: Experiment,
    file: File[bytes],
    purpose: str = Purpose.TABLE,
    settings: Mapping[str, Any],
    wanted: Mapping[str, Any] | None,
) -> Source:
    """Keep the file, then put it to use as `wanted`; or, with None, only read its headers and types.

    The same file sent again, as after a broken connection, is the same source.
    """
    authorise(actor, experiment, May.UPLOAD)
    if purpose != Purpose.TABLE:
        versions.require_table(experiment)
    if not (size := file.size):
        raise InputError("The file is empty.", setting="file")
    Limits().check_size(size)
    read_settings, name = ReadSettings.from_json(settings).as_json(), name_of(file)
    sha256 = rows.deposit(file)
    with acting(actor, experiment, May.UPLOAD):
        source = _sent_before(actor, experiment, sha256, purpose, read_settings) or experiment.sources.create(
            name=name, size=size, sha256=sha256, uploader=actor, purpose=purpose
        )
        UPLOADED.record(
            experiment, actor, source=str(source.id), sha256=sha256, purpose=purpose, private={"name": name}
        )
        return _start(actor, source, read_settings, wanted)


def read_again(
    *, actor: User, source: Source, settings: Mapping[str, Any] | None = None, wanted: Mapping[str, Any] | None
) -> Source:
    """Go on with a file that is already here, with other read settings or with its roles or join now chosen."""
    with acting(actor, source.experiment, May.UPLOAD):
        source.refresh_from_db(fields=["setup", "settings", "job_id"])
        if source.setup_id:
            raise Blocked("The table has used this file, so how it is read is settled.")
        READ_AGAIN.record(source.experiment, actor, source=str(source.id), private={"name": source.name})
        read_settings = source.settings if settings is None else ReadSettings.from_json(settings).as_json()
        return _start(actor, source, read_settings, wanted)


def request_change(
    *, actor: User, experiment: Experiment, wanted: Mapping[str, Any], based_on: int | None = None
) -> Job:
    """Change the roles or the derivation, or remove a join. `based_on` is the number of the setup that was read."""
    with acting(actor, experiment, May.WRITE):
        if not (setup := versions.current_setup(experiment)):
            raise Blocked("There is no table yet. Upload one first.")
        if based_on not in (None, setup.number):
            raise Stale(latest=setup.number, differences=_differences(setup.layout, wanted))
        what = " and ".join(words for key, words in _CHANGES.items() if key in wanted)
        CHANGE_REQUESTED.record(experiment, actor, what=what)
        return enqueue(SET_UP, experiment_id=experiment.id, actor_id=actor.id, source=None, wanted=wanted)


def job_of(source: Source) -> Job:
    return jobs_of(source.experiment).get(id=str(source.job_id))


_CHANGES = {"roles": "roles", "derivation": "derivation", "remove": "joins"}


def _differences(layout: dict[str, Any], wanted: Mapping[str, Any]) -> list[Difference]:
    stored = {"roles": layout["role_names"], "derivation": layout["derivation_rule"]}
    return [Difference(key, key.capitalize(), stored[key], wanted[key]) for key in stored if key in wanted]


def _sent_before(
    actor: User, experiment: Experiment, sha256: str, purpose: str, settings: dict[str, Any]
) -> Source | None:
    in_use = versions.current_layout(experiment).source_ids
    twins = experiment.sources.filter(sha256=sha256, purpose=purpose, uploader=actor)
    return twins.filter(id__in=in_use, settings=settings).first() or twins.filter(setup=None).first()


def _start(actor: User, source: Source, settings: dict[str, Any], wanted: Mapping[str, Any] | None) -> Source:
    who: dict[str, Any] = {"experiment_id": source.experiment_id, "actor_id": actor.id}
    if source.setup_id and not wanted:
        job = queue_refresh(source.experiment, actor)
    elif wanted is None:
        job = enqueue(INSPECT, **who, source=source.id)
    else:
        job = enqueue(SET_UP, **who, source=source.id, wanted=wanted)
    source.settings, source.job_id = settings, job.id
    source.save(update_fields=["settings", "job_id"])
    return source
