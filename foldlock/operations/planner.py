"""What PostgreSQL's query planner is told about the machine."""

from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper


def prefer_indexes(connection: BaseDatabaseWrapper, **signal: Any) -> None:
    """Priced for a spinning disk, as by default, finding one person's experiments would read everyone's.

    Receives `connection_created`. Connection poolers refuse the same setting as a start-up option.
    """
    if connection.vendor == "postgresql":
        connection.connection.execute("SET random_page_cost = 1.1")
