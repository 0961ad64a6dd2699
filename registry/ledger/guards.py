"""Database triggers that refuse to change or remove a record, whatever code or SQL asks."""

from typing import Any

from django.apps import apps
from django.db import connection, models, transaction

_POSTGRESQL_FUNCTION = """
    CREATE OR REPLACE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        RAISE integrity_constraint_violation USING MESSAGE = TG_TABLE_NAME || ' is append-only';
    END $$
"""
_POSTGRESQL = 'CREATE OR REPLACE TRIGGER "{name}" {when} EXECUTE FUNCTION refuse_change()'
_SQLITE = """CREATE TRIGGER IF NOT EXISTS "{name}" {when} BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END"""

_EVENTS = {
    "postgresql": {
        "change": 'BEFORE UPDATE OR DELETE ON "{table}" FOR EACH ROW',
        "truncate": 'BEFORE TRUNCATE ON "{table}"',
    },
    "sqlite": {
        "update": 'BEFORE UPDATE ON "{table}"',
        "delete": 'BEFORE DELETE ON "{table}"',
        "replace": 'BEFORE INSERT ON "{table}" WHEN EXISTS (SELECT 1 FROM "{table}" WHERE "{key}" = NEW."{key}")',
    },
}
_INSTALLED = {
    "postgresql": "SELECT tgname FROM pg_trigger WHERE tgenabled <> 'D'",
    "sqlite": "SELECT name FROM sqlite_master WHERE type = 'trigger'",
}


class AppendOnly(models.Model):
    """A record that can be created and never updated or deleted."""

    class Meta:
        abstract = True


def install(**signal: Any) -> None:
    template = _SQLITE if connection.vendor == "sqlite" else _POSTGRESQL
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(_POSTGRESQL_FUNCTION)
        for trigger in missing():
            cursor.execute(template.format(**trigger))


def missing() -> list[dict[str, str]]:
    with connection.cursor() as cursor:
        cursor.execute(_INSTALLED[connection.vendor])
        installed = {name for (name,) in cursor.fetchall()}
    return [trigger for trigger in triggers() if trigger["name"] not in installed]


def triggers() -> list[dict[str, str]]:
    """The name, table and condition of each trigger that the tables now in the database should have."""
    tables = set(connection.introspection.table_names())
    keys = {model._meta.db_table: model._meta.pk.column for model in apps.get_models() if issubclass(model, AppendOnly)}
    return [
        {"name": f"no_{event}_{table}", "table": table, "when": when.format(table=table, key=key)}
        for table, key in keys.items()
        if table in tables
        for event, when in _EVENTS[connection.vendor].items()
    ]
