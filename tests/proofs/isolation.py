"""Trying things on the test database and taking them back."""

import os
import re
from contextlib import contextmanager

from django.apps import apps
from django.core.management.color import no_style
from django.db import connection, transaction

#: `PROOF_EFFORT=20 pytest tests/proofs` tries every combination, and twenty times as many orders of actions.
EFFORT = int(os.environ.get("PROOF_EFFORT", "1"))

_WRITE = re.compile(r'(?:INSERT(?: OR \w+)? INTO|UPDATE|DELETE FROM) "(\w+)"')


@contextmanager
def undone():
    """A bare savepoint, since a release refuses to run inside `atomic`."""
    savepoint = transaction.savepoint_create()
    try:
        yield
    finally:
        transaction.savepoint_rollback(savepoint)
        transaction.savepoint_commit(savepoint)


def rewind_sequences():
    """PostgreSQL does not take back the numbers that it gave out."""
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), apps.get_models()):
            cursor.execute(statement)


@contextmanager
def tables_written():
    tables = set()

    def note(execute, sql, *more):
        tables.update(_WRITE.findall(sql))
        return execute(sql, *more)

    with connection.execute_wrapper(note):
        yield tables
