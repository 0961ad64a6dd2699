"""The record of everyone who reached for what is sealed."""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from registry.experiments.acting import Event
from registry.experiments.models import Experiment, User
from registry.ledger.models import Entry

ACCESS = Event("final-test.access", "asked for the final test's {scope}, and it was {outcome}")

GRANTED, REFUSED = "granted", "refused"
#: The scope recorded when a column is opened. The release endpoint has its own three.
COLUMNS = "columns"
LABELS = "labels"


@dataclass(frozen=True)
class Caller:
    user: User | None
    #: With which token or browser sign-in, in words.
    via: str = ""
    address: str = ""


def record_access(
    experiment: Experiment,
    caller: Caller,
    *,
    scope: str,
    outcome: str,
    reason: str = "",
    purpose: str = "",
    **facts: Any,
) -> Entry:
    """Append the entry. `reason` is published, so it is in Foldlock's words and quotes nothing that a person typed."""
    name = caller.user.username if caller.user else ""
    private = {"name": name, "via": caller.via, "address": caller.address, "purpose": purpose}
    return ACCESS.record(experiment, caller.user, scope=scope, outcome=outcome, reason=reason, private=private, **facts)


def accesses(experiment: Experiment) -> QuerySet[Entry]:
    return Entry.objects.filter(experiment_id=experiment.id, kind=ACCESS.kind)
