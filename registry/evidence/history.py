"""The ledger, filtered and put into sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import QuerySet

from registry.experiments.acting import EVENTS
from registry.experiments.models import Experiment, User
from registry.ledger.chain import entries
from registry.ledger.models import Entry

#: Each topic's label, and what its kinds of entry start with.
TOPICS = {
    "test": ("Final test", ("final-test.", "rows.", "reuse.", "release.")),
    "plan": ("Plan", ("plan.",)),
    "task": ("Task and predictors", ("task-card.", "contract.", "predictor", "feature-set.", "register.", "serving")),
    "table": ("Table, audit and folds", ("source.", "table.", "decision.", "reasons.", "audit.", "finding.", "folds.")),
    "runs": ("Runs", ("run.", "runs.", "ladder.")),
    "reviews": ("Reviews and comments", ("proposal.", "comment.", "self-review.")),
    "people": ("People and sharing", ("member.", "invitation.", "registration.", "link.", "package.")),
}
_ASKED_BY_ANYONE = "final-test.access"


@dataclass(frozen=True)
class Line:
    entry: Entry
    who: str
    what: str


def select(
    experiment: Experiment, *, topic: str = "", actor: UUID | None = None, before: int | None = None
) -> QuerySet[Entry]:
    """Newest first."""
    chosen = entries(experiment.id).order_by("-number")
    if topic:
        chosen = chosen.filter(kind__in=[kind for kind in EVENTS if kind.startswith(TOPICS[topic][1])])
    if actor:
        chosen = chosen.filter(actor_id=actor)
    return chosen.filter(number__lt=before) if before else chosen


def lines(chosen: Sequence[Entry]) -> list[Line]:
    actors = User.objects.filter(id__in={entry.actor_id for entry in chosen if entry.actor_id})
    names: dict[UUID | None, str] = dict(actors.values_list("id", "username"))
    return [Line(entry, names.get(entry.actor_id) or _nobody(entry), _sentence(entry)) for entry in chosen]


def _nobody(entry: Entry) -> str:
    return "Someone not signed in" if entry.kind == _ASKED_BY_ANYONE else "Foldlock"


def _sentence(entry: Entry) -> str:
    event = EVENTS.get(entry.kind)
    return event.describe(entry.facts | entry.private) if event else entry.kind
