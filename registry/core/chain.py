"""The ledger's hashes and signatures, which anyone can check without a server.

An entry is a JSON object. Its `hash` is the SHA-256 of the canonical JSON of the fields in `BODY`. Names, addresses
and free text are in `private`, outside the body, which holds only their salted hashes in `commitments`.

A signed document is `{"statement": ..., "key": ..., "signature": ...}`: an Ed25519 signature of the statement's
canonical JSON, with the public key, both in hexadecimal.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from registry.core.hashing import canonical, checksum

Json = dict[str, Any]

BODY = ("experiment", "number", "at", "kind", "actor", "facts", "commitments", "previous")
FIELDS = frozenset([*BODY, "hash", "private"])
#: What the first entry has in place of its predecessor's hash.
START = "0" * 64
MOST_PROBLEMS = 20
#: What reading JSON of the wrong shape raises.
MALFORMED = (AttributeError, KeyError, RecursionError, TypeError, ValueError)


class Decoder(json.JSONDecoder):
    """Reads whole numbers from 2**53 as floats: canonical JSON and PostgreSQL both write 1e16 with no exponent."""

    def __init__(self, **options: Any) -> None:
        super().__init__(parse_int=lambda text: int(text) if abs(float(text)) < 2**53 else float(text), **options)


def entry_hash(entry: Mapping[str, Any]) -> str:
    return checksum({name: entry[name] for name in BODY})


def commitment(salt: str, value: str) -> str:
    return hashlib.sha256(f"{salt}:{value}".encode()).hexdigest()


def sign(statement: Json, key: Ed25519PrivateKey) -> Json:
    signature = key.sign(canonical(statement))
    return {"statement": statement, "key": key.public_key().public_bytes_raw().hex(), "signature": signature.hex()}


def signature_problem(document: Any, key: str | None = None) -> str | None:
    """Why a signed document cannot be trusted, to follow its name in a sentence. `key` is the signer expected."""
    try:
        signer = Ed25519PublicKey.from_public_bytes(bytes.fromhex(document["key"]))
        signer.verify(bytes.fromhex(document["signature"]), canonical(document["statement"]))
    except InvalidSignature:
        return "does not match its signature"
    except MALFORMED:
        return "is not a signed document"
    return None if key in (None, document["key"]) else "was signed with a different key"


@dataclass
class Verification:
    experiment: str | None = None
    entries: int = 0
    #: The hash of the last entry.
    head: str = START
    problems: list[str] = field(default_factory=list)


def verify(
    entries: Iterable[Any], *, checkpoint: Any = None, receipts: Iterable[Any] = (), key: str | None = None
) -> Verification:
    """Check a chain in one pass. It must end at the checkpoint and contain the entry of each receipt."""
    found = Verification()
    documents = [("receipt", receipt) for receipt in receipts]
    if checkpoint is not None:
        documents.insert(0, ("checkpoint", checkpoint))
    anchors = list(_anchors(documents, key, found.problems))
    hashes = _walk(entries, {anchor.number for anchor in anchors}, found)
    if hashes is not None:
        found.problems += filter(None, (anchor.problem(found, hashes) for anchor in anchors))
    return found


@dataclass(frozen=True)
class _Anchor:
    """A signed claim that the entry with this number has this hash."""

    type: str
    experiment: str
    number: int
    hash: str

    def problem(self, found: Verification, hashes: dict[int, str]) -> str | None:
        if found.experiment not in (None, self.experiment):
            return f"The {self.type} belongs to another experiment."
        if self.number not in hashes:
            return f"The {self.type} is for entry {self.number}, which the ledger lacks: the history was shortened."
        if hashes[self.number] != self.hash:
            return f"Entry {self.number} is not the one that the {self.type} was signed for: the history was rewritten."
        if self.type == "checkpoint" and found.head != self.hash:
            return f"The ledger goes on after entry {self.number}, where the checkpoint ends: entries were added."
        return None


def _anchors(documents: list[tuple[str, Any]], key: str | None, problems: list[str]) -> Iterator[_Anchor]:
    for type_, document in documents:
        if problem := signature_problem(document, key):
            problems.append(f"The {type_} {problem}.")
            continue
        match document["statement"]:
            case {"type": stated, "experiment": str(experiment), "number": int(number), "hash": str(hash_)} if (
                stated == type_
            ):
                yield _Anchor(type_, experiment, number, hash_)
            case _:
                problems.append(f"The {type_} is signed, but is not a {type_}.")


def _walk(entries: Iterable[Any], wanted: set[int], found: Verification) -> dict[int, str] | None:
    """The hashes of the wanted entries, or None if the chain was too damaged to read to its end."""
    hashes, last = {0: START}, 0
    for entry in entries:
        found.entries += 1
        try:
            found.experiment = found.experiment or entry["experiment"]
            found.problems += [*_content_problems(entry), *_link_problems(entry, last, found)]
            last, found.head = entry["number"], entry["hash"]
        except MALFORMED:
            found.problems.append(f"The entry in place {found.entries} is not a ledger entry.")
            return None
        if last in wanted:
            hashes[last] = found.head
        if len(found.problems) >= MOST_PROBLEMS:
            found.problems.append(f"Checking stopped at entry {last}.")
            return None
    return hashes


def _content_problems(entry: Json) -> Iterator[str]:
    number = entry["number"]
    if entry_hash(entry) != entry["hash"]:
        yield f"Entry {number} was changed: its content does not match its hash."
    if not entry.keys() <= FIELDS:
        yield f"Entry {number} was changed: it has fields that its hash does not cover."
    for name, private in entry.get("private", {}).items():
        # A colon in the salt would let the start of a value be moved out of sight.
        if ":" in private["salt"] or commitment(**private) != entry["commitments"].get(name):
            yield f"Entry {number} was changed: its private value {name!r} does not match its commitment."


def _link_problems(entry: Json, last: int, found: Verification) -> Iterator[str]:
    number = entry["number"]
    if entry["experiment"] != found.experiment:
        yield f"Entry {number} belongs to another experiment."
    elif number > last + 1:
        yield f"Entry {last + 1} is missing or out of order: entry {number} stands in its place."
    elif number <= last:
        yield f"Entry {number} is repeated or out of order: it comes after entry {last}."
    elif entry["previous"] != found.head:
        yield f"Entry {number} does not follow from the entry before it: one of the two was replaced."
