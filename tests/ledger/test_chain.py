import json
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import IntegrityError, connection, transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from registry.core.chain import START, verify
from registry.ledger import chain, guards, signing
from registry.ledger.models import Entry

pytestmark = pytest.mark.django_db

TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=8)
NUMBERS = st.integers(-(2**53) + 1, 2**53 - 1) | st.floats(allow_nan=False, allow_infinity=False)
VALUES = st.recursive(st.none() | st.booleans() | NUMBERS | TEXT, st.lists, max_leaves=5)


@pytest.fixture
def entry():
    return chain.append(uuid.uuid4(), "plan.frozen", actor_id=uuid.uuid4(), private={"reason": "Ready"})


def test_each_experiment_has_a_chain_of_its_own(entry):
    other = chain.append(uuid.uuid4(), "plan.frozen")
    second = chain.append(entry.experiment_id, "plan.amended")
    assert (other.number, other.previous) == (1, START)
    assert (second.number, second.previous) == (2, entry.hash)
    assert chain.head(entry.experiment_id) == second


@settings(derandomize=True, max_examples=40, deadline=None)
@given(facts=st.dictionaries(TEXT, VALUES, max_size=4), text=st.text(st.characters(), max_size=8))
def test_whatever_is_recorded_still_verifies_after_storage_and_export(facts, text):
    experiment = chain.append(uuid.uuid4(), "noted", facts=facts, private={"note": text + "\0"}).experiment_id
    exported = json.loads(json.dumps(chain.head(experiment).as_json()))
    assert verify([exported], checkpoint=signing.checkpoint(experiment)).problems == []


def test_an_anonymous_export_has_no_private_text_and_verifies(entry):
    exported = entry.as_json(private=False)
    assert "Ready" not in json.dumps(exported)
    assert entry.salts["reason"] not in json.dumps(exported)
    assert verify([exported], receipts=[signing.receipt(entry)], key=signing.public_key()).problems == []


def test_the_same_private_text_cannot_be_recognised_twice(entry):
    assert chain.append(entry.experiment_id, "noted", private=entry.private).commitments != entry.commitments


def test_appending_does_not_read_the_chain(entry, django_assert_max_num_queries):
    with django_assert_max_num_queries(3) as queries:
        chain.append(entry.experiment_id, "noted")
    assert "LIMIT 1" in queries[-2]["sql"]


@pytest.mark.django_db(transaction=True)
def test_simultaneous_writers_make_one_chain():
    experiment = uuid.uuid4()

    def write(_):
        for _ in range(3):
            chain.append(experiment, "noted")
        connection.close()

    with ThreadPoolExecutor(16) as threads:
        list(threads.map(write, range(16)))
    assert (chain.verify(experiment).entries, chain.verify(experiment).problems) == (48, [])


@pytest.mark.django_db(transaction=True)
def test_a_lock_outside_a_transaction_is_refused():
    with pytest.raises(transaction.TransactionManagementError):
        chain.lock(uuid.uuid4())


def raw_changes():
    yield from ["UPDATE ledger_entry SET kind = 'other'", "DELETE FROM ledger_entry"]
    if connection.vendor == "postgresql":
        yield "TRUNCATE ledger_entry CASCADE"
    else:
        columns = ", ".join(field.column for field in Entry._meta.fields if not field.primary_key)
        yield "REPLACE INTO ledger_entry SELECT * FROM ledger_entry"
        yield f"REPLACE INTO ledger_entry ({columns}) SELECT {columns} FROM ledger_entry"


@pytest.mark.parametrize("statement", list(raw_changes()), ids=lambda statement: statement[:30])
def test_raw_sql_cannot_change_an_entry(entry, statement):
    with pytest.raises(IntegrityError, match="append-only"), transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(statement)


def test_every_append_only_table_is_guarded():
    assert {"ledger_entry", "seal_placement"} <= {trigger["table"] for trigger in guards.triggers()}
    assert guards.missing() == []


def test_the_key_is_published_to_anyone(client):
    assert client.get("/.well-known/foldlock-key").json() == {"algorithm": "Ed25519", "key": signing.public_key()}
