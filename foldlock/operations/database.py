"""Reaching the database and bringing it up to date."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from registry.core.errors import InputError
from registry.ledger import guards


def connect() -> None:
    try:
        connection.ensure_connection()
    except (DatabaseError, ImproperlyConfigured) as error:
        raise InputError(f"The database cannot be opened: {error}") from None


def is_current() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def migrate() -> None:
    if not is_current() or guards.missing():
        with changing_schema():
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


@contextmanager
def changing_schema() -> Iterator[None]:
    """One transaction, for which servers that start together take turns.

    Left alone, Django can commit a migration before its record of it, and a stop in between blocks every later start.
    """
    # SQLite cannot turn its foreign keys off within a transaction. Each migration checks them as it ends.
    with connection.constraint_checks_disabled(), transaction.atomic():
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                # Locks with two keys never meet the ledger's, which have one.
                cursor.execute("SELECT pg_advisory_xact_lock(1, 1)")
        yield
