"""Bringing a register file into an experiment: what it would change, and then the change."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from django.core.files import File

from predictors.eligibility import bars
from predictors.importing import ImportedRegister, ImportedRow, Sheet, interpret
from predictors.importing.reading import check_size
from predictors.matching import Suggester
from predictors.models import Entry, RegisterFile
from predictors.register import Register
from predictors.staleness import refuse_stale
from predictors.validation import batch_faults, tidied
from predictors.vocabulary import Status
from predictors.writing import Saved, editing, store
from registry.experiments.acting import Event, acting
from registry.experiments.models import Experiment, User
from registry.experiments.permissions import May, authorise
from registry.experiments.versions import Difference
from registry.seal.files import name_of, shelf

UPLOADED = Event("register.uploaded", "uploaded the predictor register “{name}”")


@dataclass(frozen=True)
class Planned:
    """What importing one row would do."""

    row: ImportedRow
    entry: Entry
    content: dict[str, Any]
    #: The table's column that the entry would speak for, if the table has it.
    column: str
    #: Otherwise a column that it might mean.
    suggestion: str

    @property
    def changes(self) -> list[Difference]:
        return self.entry.differences(self.content) if self.entry.pk else []

    @property
    def effect(self) -> str:
        return "new" if not self.entry.pk else "changed" if self.changes else "unchanged"


@dataclass(frozen=True)
class Preview:
    imported: ImportedRegister
    rows: list[Planned]
    revision: int

    @property
    def statuses(self) -> dict[str, int]:
        found = [planned.content["eligibility_status"] for planned in self.rows]
        return {status.value: found.count(status) for status in Status if status in found}


def upload_register(*, actor: User, experiment: Experiment, file: File[bytes]) -> RegisterFile:
    authorise(actor, experiment, May.WRITE)
    check_size(file.size)
    kept = shelf.keep_bytes(file.read())
    with acting(actor, experiment, May.WRITE):
        UPLOADED.record(experiment, actor, sha256=kept, private={"name": name_of(file)})
        return experiment.register_files.create(uploader=actor, name=name_of(file), file=kept)


def preview(register: Register, sheet: Sheet, fields: Mapping[str, str], matches: Mapping[str, str]) -> Preview:
    imported = interpret(sheet, fields, matches)
    pairs = list(zip(imported.rows, _entries_for(register, imported.rows), strict=True))
    for row, entry in pairs:
        row.settle(entry.content(), register.columns)
    edits = [(entry, entry.content() | tidied(row.content)) for row, entry in pairs]
    for row, faults in zip(imported.rows, batch_faults(register, list(edits)), strict=True):
        row.problems += [fault.message for fault in faults if not (row.is_misnamed and fault.field == "predictor")]
    return Preview(imported, _planned(register, imported.rows, edits), register.revision)


def import_register(
    *,
    actor: User,
    experiment: Experiment,
    sheet: Sheet,
    seen: int | None,
    fields: Mapping[str, str] = {},
    matches: Mapping[str, str] = {},
) -> Saved:
    """Add the file's new predictors and update those that the register has: all of them, or none."""
    with editing(actor, experiment) as register:
        plan = preview(register, sheet, fields, matches)
        plan.imported.refuse_problems()
        edits = [(planned.entry, planned.content) for planned in plan.rows]
        refuse_stale(register, edits, seen)
        saved = store(register, actor, edits)
    notes = [f"Line {row.line}: {note}" for row in plan.imported.rows for note in row.notes]
    return Saved(saved.entries, [*saved.consequences, *notes])


def _entries_for(register: Register, rows: list[ImportedRow]) -> Iterator[Entry]:
    """A row updates its namesake. Failing that it takes over its column's entry, if nobody has judged that yet."""
    by_name = {entry.predictor: entry for entry in register.entries}
    in_file = {row.content["predictor"] for row in rows}
    unjudged = {
        register.column_of(name): entry
        for name, entry in by_name.items()
        if name not in in_file
        and entry.eligibility_status == Status.PROPOSED
        and not bars(entry.content(), register.columns)
    }
    for row in rows:
        name = row.content["predictor"]
        yield by_name.pop(name) if name in by_name else unjudged.pop(register.columns.of(row.content), Entry())


def _planned(register: Register, rows: list[ImportedRow], edits: list[tuple[Entry, dict[str, Any]]]) -> list[Planned]:
    found = [register.columns.find(register.columns.of(content)) or "" for _, content in edits]
    suggest = Suggester(register.free_columns(besides=found))
    return [
        Planned(row, entry, content, column, "" if column else suggest(content["predictor"]))
        for row, (entry, content), column in zip(rows, edits, found, strict=True)
    ]
