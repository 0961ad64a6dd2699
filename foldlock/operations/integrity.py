"""Whether an installation still holds exactly what was recorded."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from uuid import UUID

from django.core.files.storage import default_storage
from django.db import connection
from django.db.models import Model

from foldlock.operations import database, records
from foldlock.operations.storage import stored_names
from registry.core.hashing import file_checksum
from registry.experiments.models import Experiment
from registry.ledger import chain, guards
from registry.ledger.models import Entry
from registry.seal.files import StoredFile, reaching_store


@dataclass
class Report:
    ledgers: int
    files: int
    problems: list[str]

    @property
    def summary(self) -> str:
        return f"Ledgers checked: {self.ledgers:,}. Files checked: {self.files:,}. Problems: {len(self.problems):,}."


def inspect() -> Report:
    report = inspect_content(records.tables(records.migrations_in_use()))
    report.problems += _database_problems()
    return report


@reaching_store()
def inspect_content(tables: Mapping[str, type[Model]]) -> Report:
    # Records first: a file is stored before its record, so on a site in use none can then seem to be missing.
    wanted = dict(_named_files(tables.values()))
    names = list(stored_names())
    ledgers = {
        *Experiment.objects.values_list("id", flat=True),
        *Entry.objects.order_by().values_list("experiment_id", flat=True).distinct(),
    }
    problems = [problem for ledger in sorted(ledgers) for problem in _ledger_problems(ledger)]
    return Report(len(ledgers), len(names), [*problems, *_file_problems(names, wanted)])


def _ledger_problems(experiment_id: UUID) -> list[str]:
    found = chain.verify(experiment_id)
    problems = found.problems if found.entries else ["Its ledger is missing."]
    return [f"Experiment {experiment_id}: {problem}" for problem in problems]


def _file_problems(names: list[str], wanted: dict[str, str]) -> Iterator[str]:
    for name in names:
        with default_storage.open(name) as file:
            if file_checksum(file) != PurePosixPath(name).name:
                yield f"The file {name} is damaged: it does not match its checksum."
    for checksum in sorted(wanted.keys() - {PurePosixPath(name).name for name in names}):
        yield f"The file {checksum} is missing. It belongs to a {wanted[checksum]}."


def _named_files(models: Iterable[type[Model]]) -> Iterator[tuple[str, str]]:
    for model in models:
        for field in model._meta.fields:
            if isinstance(field, StoredFile):
                checksums = model._base_manager.values_list(field.name, flat=True)
                yield from ((checksum, str(model._meta.verbose_name)) for checksum in checksums if checksum)


def _database_problems() -> Iterator[str]:
    if database.is_current():
        for table in sorted({trigger["table"] for trigger in guards.missing()}):
            yield f"The table {table} has lost its guard against changes. Starting Foldlock puts that back."
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA integrity_check")
            yield from (f"The database file is damaged: {fault}" for (fault,) in cursor.fetchall() if fault != "ok")
