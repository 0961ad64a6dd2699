"""The database itself keeps the record, whatever SQL is sent to it."""

import pytest
from django.apps import apps
from django.db import IntegrityError, connection, transaction

from registry.evidence import sharing
from registry.ledger.guards import AppendOnly
from tests.proofs.scenes import Scene
from tests.team import plots


def is_refused(statement):
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(statement)
            transaction.set_rollback(True)
    except IntegrityError as error:
        return "append-only" in str(error)
    return False


def changes_to(model):
    table, key = model._meta.db_table, model._meta.pk.column
    yield from [f'UPDATE "{table}" SET "{key}" = "{key}"', f'DELETE FROM "{table}"']
    if connection.vendor == "sqlite":
        yield f'REPLACE INTO "{table}" SELECT * FROM "{table}"'
    else:
        yield f'TRUNCATE "{table}" CASCADE'


def test_no_protected_record_can_be_changed_or_removed(team):
    Scene(team).scored()
    team.upload([row | {"remark": "again"} for row in plots(12, seed=8)], purpose="test")
    sharing.withdraw(**team.by("owner"), reason="The field flooded")
    connection.check_constraints()
    protected = [model for model in apps.get_models() if issubclass(model, AppendOnly)]
    assert [model for model in protected if not model.objects.exists()] == []
    assert [change for model in protected for change in changes_to(model) if not is_refused(change)] == []


@pytest.mark.parametrize("change", ["state = 'sealed'", "state = 'unreserved'", "state = 'other'", "number = 2"])
def test_a_round_cannot_be_taken_back(team, change):
    team.experiment.rounds.create(state="spent")
    with pytest.raises(IntegrityError, match="only advances"), transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(f"UPDATE seal_round SET {change}")
