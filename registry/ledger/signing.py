"""What this server vouches for with its key."""

import hashlib
from uuid import UUID

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.conf import settings

from registry.core import chain
from registry.core.chain import Json
from registry.ledger.chain import entries
from registry.ledger.models import Entry


def public_key() -> str:
    return _key().public_key().public_bytes_raw().hex()


def sign(statement: Json) -> Json:
    return chain.sign(statement, _key())


def checkpoint(experiment_id: UUID, *, number: int | None = None) -> Json:
    """A signed statement of where the chain ends: at entry `number`, or else at its latest."""
    ledger = entries(experiment_id)
    return _vouch("checkpoint", ledger.get(number=number) if number else ledger.latest("number"))


def receipt(entry: Entry) -> Json:
    """A signed statement that this entry, and so all before it, is in the chain. The same each time it is asked for."""
    return _vouch("receipt", entry)


def _vouch(type_: str, entry: Entry) -> Json:
    fields = entry.as_json(private=False)
    return sign({"type": type_} | {name: fields[name] for name in ("experiment", "number", "at", "kind", "hash")})


def _key() -> Ed25519PrivateKey:
    return Ed25519PrivateKey.from_private_bytes(hashlib.sha256(settings.SIGNING_KEY.encode()).digest())
