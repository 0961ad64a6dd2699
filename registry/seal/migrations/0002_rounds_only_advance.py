"""The database refuses to take a round back to an earlier state, which would seal exposed rows again.

SQLite drops a table's triggers when it rebuilds it, so a migration that alters `Round` must call `guard` again.
"""

from typing import Any

from django.db import migrations

_RANK = "CASE {}.state WHEN 'sealed' THEN 1 WHEN 'opened' THEN 2 WHEN 'scored' THEN 3 WHEN 'spent' THEN 4 ELSE 0 END"
_TRIGGER = f"""
    rounds_only_advance BEFORE UPDATE ON seal_round FOR EACH ROW
    WHEN ({_RANK.format("NEW")} < {_RANK.format("OLD")}
        OR NEW.number <> OLD.number OR NEW.experiment_id <> OLD.experiment_id)
"""
_STATEMENTS = {
    "sqlite": [f"CREATE TRIGGER IF NOT EXISTS {_TRIGGER} BEGIN SELECT RAISE(ABORT, 'a round only advances'); END"],
    "postgresql": [
        """CREATE OR REPLACE FUNCTION refuse_reversal() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            RAISE integrity_constraint_violation USING MESSAGE = 'a round only advances';
        END $$""",
        f"CREATE OR REPLACE TRIGGER {_TRIGGER} EXECUTE FUNCTION refuse_reversal()",
    ],
}


def guard(apps: Any, editor: Any) -> None:
    for statement in _STATEMENTS[editor.connection.vendor]:
        editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("seal", "0001_initial")]
    operations = [migrations.RunPython(guard, migrations.RunPython.noop)]
