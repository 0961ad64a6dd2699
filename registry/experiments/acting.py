"""The frame around every write: lock, authorise, change, record."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from registry.experiments.models import Experiment, User
from registry.experiments.permissions import May, authorise
from registry.ledger import chain
from registry.ledger.models import Entry

EVENTS: dict[str, Event] = {}


@dataclass(frozen=True)
class Event:
    """A kind of ledger entry, and the words that follow its actor's name in the history."""

    kind: str
    phrase: str

    def __post_init__(self) -> None:
        EVENTS[self.kind] = self

    def record(
        self, experiment: Experiment, actor: User | None, /, *, private: dict[str, str] | None = None, **facts: Any
    ) -> Entry:
        """Append the entry. Facts are published; whatever a person typed or is called goes in `private`."""
        return chain.append(
            experiment.id, self.kind, actor_id=actor.id if actor else None, facts=facts, private=private
        )

    def describe(self, values: Mapping[str, Any]) -> str:
        return self.phrase.format_map(defaultdict(lambda: "(withheld)", values))


@contextmanager
def locked(experiment: Experiment) -> Iterator[None]:
    """One transaction in which nobody else changes the experiment."""
    with transaction.atomic():
        chain.lock(experiment.id)
        yield


@contextmanager
def acting(actor: User, experiment: Experiment, may: May) -> Iterator[None]:
    with locked(experiment):
        authorise(actor, experiment, may)
        experiment.refresh_from_db()
        yield
