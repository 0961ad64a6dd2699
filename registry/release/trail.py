"""The access trail and the receipts, both read from the ledger."""

from typing import Any

from django.db.models import Q, QuerySet

from registry.experiments.models import Experiment, User
from registry.ledger.chain import entries
from registry.ledger.models import Entry
from registry.release.calls import TALLIED, UNKNOWN
from registry.release.models import Scope
from registry.release.reuse import DETECTED
from registry.seal.access import ACCESS, COLUMNS, GRANTED, REFUSED

SCOPES = [*Scope.values, COLUMNS, UNKNOWN]
OUTCOMES = [GRANTED, REFUSED]

#: The kinds of entry that have a receipt, besides a granted release.
MILESTONES = {"plan.frozen": "Plan version {version} frozen", "final-test.scored": "Round {round} scored"}


def trail(experiment: Experiment, *, scope: str = "", outcome: str = "", actor: str = "") -> QuerySet[Entry]:
    """Oldest first."""
    found = entries(experiment.id).filter(kind__in=[ACCESS.kind, TALLIED.kind])
    found = found.filter(
        **{f"facts__{name}": value for name, value in (("scope", scope), ("outcome", outcome)) if value}
    )
    return found.filter(actor_id__in=User.objects.filter(username=actor).values("id")) if actor else found


def described(entry: Entry, *, anonymous: bool = False) -> dict[str, Any]:
    """One line of the trail. An anonymous one knows people by their opaque ID, and leaves out what they typed."""
    facts, private = entry.facts, {} if anonymous else entry.private
    calls, exported = facts.get("count", 1), entry.as_json(private=False)
    return {
        "entry": entry.number,
        "at": exported["at"],
        "actor": private.get("name") or exported["actor"],
        "named": bool(private.get("name")),
        "via": private.get("via", ""),
        "address": private.get("address", ""),
        "scope": facts["scope"],
        "outcome": facts["outcome"],
        "reason": facts.get("reason", "Calls from outsiders and anonymous callers, counted together past the limit."),
        "purpose": private.get("purpose", ""),
        "calls": calls,
        "round": facts.get("round"),
        "plan_version": facts.get("plan_version"),
        "checksum": facts.get("checksum"),
        "received": facts.get("received"),
    }


def with_receipts(experiment: Experiment) -> QuerySet[Entry]:
    """Each freeze, granted release and score, newest first."""
    released = Q(kind=ACCESS.kind, facts__outcome=GRANTED, facts__scope__in=Scope.values)
    return entries(experiment.id).filter(Q(kind__in=MILESTONES) | released).reverse()


def receipt_title(entry: Entry) -> str:
    if entry.kind in MILESTONES:
        return MILESTONES[entry.kind].format_map(entry.facts)
    return "Scoring granted" if entry.facts["scope"] == Scope.SCORE else f"Test {entry.facts['scope']} released"


def reuse_found(experiment: Experiment) -> QuerySet[Entry]:
    return entries(experiment.id).filter(kind=DETECTED.kind)
