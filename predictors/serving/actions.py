"""Asking for a serving check."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from django.core.files import File

from predictors.models import ServingCheck
from predictors.register import snapshot
from registry.core.errors import InputError
from registry.core.reading import Limits, ReadSettings
from registry.core.reading.tables import DEFAULTS
from registry.experiments.acting import Event, acting
from registry.experiments.models import Experiment, User
from registry.experiments.permissions import May, authorise
from registry.experiments.refusals import Blocked, enforce
from registry.jobs.actions import enqueue
from registry.jobs.models import Job
from registry.seal.files import name_of, on_disk, shelf
from registry.tables.models import TableVersion
from registry.tables.versions import latest_version

COMPARE = "serving-check"

REQUESTED = Event("serving-check.requested", "asked for a serving check of “{name}”")


@dataclass(frozen=True)
class Standard:
    """What live inputs are held to: the register and table of the latest frozen plan, or else the drafts."""

    register: Mapping[str, Any]
    table: TableVersion | None
    frozen: bool

    @classmethod
    def of(cls, experiment: Experiment) -> Self:
        if pin := experiment.register_pins.last():
            return cls(pin.register, pin.table_version, frozen=True)
        return cls(snapshot(experiment), latest_version(experiment), frozen=False)

    @property
    def sets(self) -> dict[str, Mapping[str, Any]]:
        """By name, the primary one first."""
        return {chosen["name"]: chosen for chosen in self.register["feature_sets"]}

    def why_not_check(self) -> Blocked | None:
        if not self.sets:
            return Blocked("There is no feature set to compare with yet.")
        if not self.table or not self.table.reconciliation["development"]:
            return Blocked("There are no development rows to compare with yet. Reserve the final test first.")
        return None

    def expected(self, name: str) -> list[dict[str, Any]]:
        if name not in self.sets:
            raise InputError(f"There is no feature set “{name}”.", setting="feature_set")
        if self.table and (absent := set(self.sets[name]["columns"]) - set(self.table.headers)):
            raise Blocked(f"The feature set names the column “{min(absent)}”, which the table does not have.")
        entries = {entry["predictor"]: entry for entry in self.register["entries"]}
        return [
            {"column": column} | {field: entries[member][field] for field in ("unit", "minimum", "maximum")}
            for member, column in zip(self.sets[name]["predictors"], self.sets[name]["columns"], strict=True)
        ]


def check_serving(
    *,
    actor: User,
    experiment: Experiment,
    file: File[bytes],
    feature_set: str = "",
    read_settings: ReadSettings = DEFAULTS,
) -> tuple[ServingCheck, Job]:
    authorise(actor, experiment, May.UPLOAD)
    Limits().check_size(file.size)
    standard = Standard.of(experiment)
    enforce(standard.why_not_check())
    name = feature_set or next(iter(standard.sets))
    check = ServingCheck(experiment=experiment, author=actor, name=name_of(file), table_version=standard.table)
    check.feature_set, check.frozen, check.expected = name, standard.frozen, standard.expected(name)
    with on_disk(file) as path:
        check.file = shelf.keep(path)
    return check, run_check(actor=actor, check=check, read_settings=read_settings)


def run_check(*, actor: User, check: ServingCheck, read_settings: ReadSettings) -> Job:
    """Start the comparison, or start it again with other read settings if the file could not be read."""
    check.settings = read_settings.as_json()
    with acting(actor, check.experiment, May.UPLOAD):
        if ServingCheck.objects.filter(pk=check.pk, departures__isnull=False).exists():
            raise Blocked("This check has finished already.")
        check.save()
        job = enqueue(COMPARE, experiment_id=check.experiment_id, actor_id=actor.id, check=check.pk)
        check.job_id = job.id
        check.save(update_fields=["job_id"])
        REQUESTED.record(check.experiment, actor, sha256=check.file, frozen=check.frozen, private={"name": check.name})
    return job
