"""Reaching the database and bringing it up to date."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import DatabaseError, connection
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
    with _alone():
        if not is_current() or guards.missing():
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


@contextmanager
def _alone() -> Iterator[None]:
    """Web servers that start together on one PostgreSQL database take turns."""
    if connection.vendor != "postgresql":
        yield
        return
    with connection.cursor() as cursor:
        # Locks with two keys never meet the ledger's, which have one.
        cursor.execute("SELECT pg_advisory_lock(1, 1)")
        yield
        cursor.execute("SELECT pg_advisory_unlock(1, 1)")
