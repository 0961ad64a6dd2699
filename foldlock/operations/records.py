"""Every row of the database as JSON, in a form that SQLite and PostgreSQL can both take.

Django's own `dumpdata` will not do: it cuts times to milliseconds, which would break the ledger's hashes.
"""

import base64
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from itertools import islice
from typing import Any

from django.apps.registry import Apps
from django.conf import settings
from django.core.management.color import no_style
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model
from django.utils.duration import duration_iso_string

from registry.core.errors import InputError

Migration = tuple[str, str]

#: `migrate` fills the first two itself, and nobody should stay signed in through a restore.
LEFT_OUT = ("auth", "contenttypes", "sessions")
BATCH = 500


@contextmanager
def snapshot() -> Iterator[None]:
    """One unchanging view of the database, which holds up no writer."""
    sqlite = connection.vendor == "sqlite"
    # Not `atomic`, which on SQLite would take the write lock.
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED" if sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def applied_migrations() -> list[Migration]:
    return sorted(MigrationLoader(connection).applied_migrations)


def migrations_in_use() -> list[Migration]:
    if migrations := applied_migrations():
        return migrations
    raise InputError(f"There is no installation here. Is {settings.DATA_DIR} the right data folder?")


def tables(migrations: list[Migration]) -> dict[str, type[Model]]:
    """The models as they stood after these migrations, so that a backup outlives the version that made it."""
    loader = MigrationLoader(connection)
    if not set(migrations) <= set(loader.graph.nodes):
        raise InputError("These records come from a newer version of Foldlock. Upgrade Foldlock first.")
    apps: Apps = loader.project_state(migrations).apps
    models = apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in models if model._meta.app_label not in LEFT_OUT}


def migrate_to(migrations: list[Migration]) -> None:
    executor = MigrationExecutor(connection)
    if not set(executor.loader.applied_migrations) <= set(migrations):
        raise InputError("The backup is from an older version. Restore it into a database that has never been used.")
    executor.migrate(list(dict(sorted(migrations)).items()))


def dump(model: type[Model]) -> Iterator[bytes]:
    for row in model._base_manager.order_by("pk").values(*(field.attname for field in _fields(model))).iterator(BATCH):
        yield json.dumps(row, default=_as_text).encode() + b"\n"


def load(model: type[Model], lines: Iterable[bytes]) -> None:
    """Insert with plain SQL, so that no default, signal or `auto_now` changes a value."""
    fields, quote = _fields(model), connection.ops.quote_name
    columns, slots = ", ".join(quote(field.column) for field in fields), ", ".join(["%s"] * len(fields))
    rows = (_prepared(fields, json.loads(line)) for line in lines)
    with connection.cursor() as cursor:
        while batch := list(islice(rows, BATCH)):
            cursor.executemany(f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({slots})", batch)
        for statement in connection.ops.sequence_reset_sql(no_style(), [model]):
            cursor.execute(statement)


def _fields(model: type[Model]) -> list[Any]:
    return [field for field in model._meta.local_concrete_fields if not field.generated]


def _prepared(fields: list[Any], row: dict[str, Any]) -> list[Any]:
    return [field.get_db_prep_save(field.to_python(row[field.attname]), connection) for field in fields]


def _as_text(value: Any) -> str:
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return duration_iso_string(value) if isinstance(value, timedelta) else str(value)
