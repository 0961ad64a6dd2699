"""Writing and checking an experiment's chain of entries."""

import json
import secrets
from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.core.serializers.json import DjangoJSONEncoder
from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from registry.core import chain
from registry.ledger.models import Entry


def lock(experiment_id: UUID) -> None:
    """Keep every other writer out of this experiment until the current transaction ends."""
    if not connection.in_atomic_block:
        raise transaction.TransactionManagementError("An experiment can be locked only inside a transaction.")
    # SQLite needs nothing more: its transactions begin by taking the one write lock.
    if connection.vendor == "postgresql":
        key = int.from_bytes(UUID(str(experiment_id)).bytes[8:], signed=True)
        with connection.cursor() as cursor:
            # A holder whose machine freezes or drops off the network would otherwise keep the lock for hours.
            limit = "set_config('idle_in_transaction_session_timeout', '60s', true)"
            cursor.execute(f"SELECT {limit}, pg_advisory_xact_lock(%s)", [key])


def append(
    experiment_id: UUID,
    kind: str,
    *,
    actor_id: UUID | None = None,
    facts: Mapping[str, Any] | None = None,
    private: Mapping[str, str] | None = None,
) -> Entry:
    """Record something. `facts` are seen by anyone given the ledger; names, addresses and free text are `private`."""
    texts = {name: _storable(text) for name, text in (private or {}).items()}
    salts = {name: secrets.token_hex(16) for name in texts}
    with transaction.atomic(savepoint=False):
        lock(experiment_id)
        last = entries(experiment_id).values_list("number", "hash").last()
        number, previous = last or (0, chain.START)
        entry = Entry(
            experiment_id=experiment_id,
            number=number + 1,
            at=timezone.now(),
            kind=kind,
            actor_id=actor_id,
            facts=json.loads(json.dumps(dict(facts or {}), cls=DjangoJSONEncoder), cls=chain.Decoder),
            private=texts,
            salts=salts,
            commitments={name: chain.commitment(salts[name], text) for name, text in texts.items()},
            previous=previous,
        )
        entry.hash = chain.entry_hash(entry.as_json(private=False))
        entry.save()
    return entry


def entries(experiment_id: UUID) -> QuerySet[Entry]:
    return Entry.objects.filter(experiment_id=experiment_id)


def head(experiment_id: UUID) -> Entry | None:
    return entries(experiment_id).last()


def verify(experiment_id: UUID) -> chain.Verification:
    return chain.verify(entry.as_json() for entry in entries(experiment_id).iterator())


def _storable(text: str) -> str:
    """PostgreSQL holds neither NUL nor half a surrogate pair, and a refused caller's text must still be recorded."""
    return text.encode(errors="replace").decode().replace("\0", "?")
