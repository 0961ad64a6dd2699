"""Asking for a reservation or for folds, and recording what the job drew."""

from datetime import timedelta
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone

from registry.core.errors import InputError
from registry.core.hashing import checksum
from registry.core.reading import read_table
from registry.core.splitting import fold_listing
from registry.experiments.acting import Event, acting
from registry.experiments.jobs import jobs_of
from registry.experiments.models import Experiment, User
from registry.experiments.permissions import May, authorise
from registry.experiments.refusals import Blocked, Refused, enforce
from registry.folds.dividing import Division
from registry.folds.models import FoldRegistry
from registry.folds.proposing import Declared, Given
from registry.jobs.actions import cancel, enqueue
from registry.jobs.models import Job
from registry.seal import rounds, sides
from registry.seal.files import on_disk, shelf
from registry.tables.models import TableVersion
from registry.tables.versions import current_layout, current_version, recipe_for, require_table

RESERVE, SAVE = "reserve", "save-folds"
PREVIEW_SIDES, PREVIEW_FOLDS = "preview-sides", "preview-folds"
#: For this long, asking for the same preview again gives the same job.
PREVIEW_LIFE = timedelta(minutes=10)
SUPERSEDED = "A newer preview took its place."
LARGEST_FOLD_FILE = 256 * 2**20

RESERVATION_ASKED = Event("final-test.reservation-asked", "asked to reserve a final test ({strategy})")
FOLDS_ASKED = Event("folds.asked", "asked for folds ({strategy})")
FOLDS_SAVED = Event("folds.saved", "saved fold registry {version} ({strategy})")


def declared(experiment: Experiment) -> Declared:
    return Declared(experiment, require_table(experiment))


def why_not_divide(experiment: Experiment) -> Refused | None:
    if not experiment.placements.filter(development__gt=0).exists():
        return Blocked("Folds divide the development rows, and there are none until the final test is reserved.")
    return None


def reserve(
    *, actor: User, experiment: Experiment, design: Given, with_folds: bool = False, folds: Given | None = None
) -> Job:
    """Reserve the final test. `with_folds` goes on to save the proposed folds, as `folds` alters them, if it can."""
    with acting(actor, experiment, May.WRITE):
        enforce(rounds.why_not_reserve(experiment))
        chosen = declared(experiment).reservation(design)
        RESERVATION_ASKED.record(experiment, actor, strategy=chosen.strategy, stratified=chosen.reads_targets)
        then: Given = {"with_folds": with_folds, "folds": folds or {}}
        return enqueue(RESERVE, experiment_id=experiment.id, actor_id=actor.id, given=design, **then)


def save_folds(*, actor: User, experiment: Experiment, design: Given, file: UploadedFile | None = None) -> Job:
    """Save a new fold registry: drawn by the design, or taken from a file of IDs and folds."""
    if file:
        design = {**design, "strategy": "imported", "column": None}
    listing = _keep_listing(actor, experiment, file) if file else None
    with acting(actor, experiment, May.WRITE):
        enforce(why_not_divide(experiment))
        FOLDS_ASKED.record(experiment, actor, strategy=declared(experiment).folds(design).strategy)
        return enqueue(SAVE, experiment_id=experiment.id, actor_id=actor.id, given=design, listing=listing)


def preview_sides(*, actor: User, experiment: Experiment, design: Given) -> Job:
    with acting(actor, experiment, May.WRITE):
        enforce(rounds.why_not_reserve(experiment))
        if declared(experiment).reservation(design).reads_targets:
            raise Blocked("Balancing the target reads sealed labels, so it is recorded, and has no preview.")
        return _preview(PREVIEW_SIDES, actor, experiment, design)


def preview_folds(*, actor: User, experiment: Experiment, design: Given) -> Job:
    with acting(actor, experiment, May.WRITE):
        enforce(why_not_divide(experiment))
        declared(experiment).folds(design)
        return _preview(PREVIEW_FOLDS, actor, experiment, design)


def record_reservation(*, actor: User, version: TableVersion, draft: sides.Draft, design: dict[str, Any]) -> None:
    with acting(actor, version.experiment, May.WRITE):
        enforce(rounds.why_not_reserve(version.experiment))
        _require_current(version)
        rounds.reserve(actor=actor, experiment=version.experiment, draft=draft, design=design)


def record_folds(*, actor: User, version: TableVersion, division: Division, file: str) -> FoldRegistry:
    experiment, design = version.experiment, division.folds.design
    with acting(actor, experiment, May.WRITE):
        _require_current(version)
        registry = experiment.fold_registries.create(
            number=experiment.fold_registries.count() + 1,
            table_version=version,
            design=design.as_json(),
            file=file,
            checksum=checksum({"design": design.as_json(), "file": file}),
            summary=division.summary,
            sketch_file=division.sketch,
            author=actor,
        )
        facts: Given = {"version": registry.number, "checksum": registry.checksum, "table_version": version.number}
        FOLDS_SAVED.record(experiment, actor, strategy=design.strategy, **facts)
        return registry


def _preview(name: str, actor: User, experiment: Experiment, design: Given) -> Job:
    """A preview changes nothing, so it leaves no ledger entry. A newer one replaces the actor's that still wait."""
    declarations = [experiment.task_card().checksum, experiment.contract().checksum]
    inputs = checksum([dict(design), declarations, recipe_for(experiment, current_layout(experiment))])
    recent = jobs_of(experiment).filter(name=name, actor_id=actor.id, created_at__gt=timezone.now() - PREVIEW_LIFE)
    if same := recent.filter(arguments__inputs=inputs).exclude(state=Job.State.FAILED, error=SUPERSEDED).first():
        return same
    for waiting in recent.filter(state=Job.State.QUEUED):
        cancel(waiting, SUPERSEDED)
    return enqueue(name, experiment_id=experiment.id, actor_id=actor.id, given=design, inputs=inputs)


def _keep_listing(actor: User, experiment: Experiment, file: UploadedFile) -> str:
    """Only its IDs and folds are kept, since a fold file may well be the whole table."""
    authorise(actor, experiment, May.WRITE)
    if (file.size or 0) > LARGEST_FOLD_FILE:
        raise InputError("A fold file may be up to 256 MiB. It needs only the ID and the fold.", setting="file")
    with on_disk(file) as path:
        listing = fold_listing(read_table(path, all_text=True), require_table(experiment).roles.id)
    return shelf.keep_table(listing)


def _require_current(version: TableVersion) -> None:
    if current_version(version.experiment) != version:
        raise Blocked("The table changed while this was being drawn, so nothing was saved. Try again.")
