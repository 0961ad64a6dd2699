"""Creating an experiment and describing its task."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction

from registry.core.cells import parse_instant
from registry.core.errors import InputError
from registry.experiments.acting import Event, acting, locked
from registry.experiments.members import admit
from registry.experiments.models import Experiment, Role, TargetContract, TaskCard, User
from registry.experiments.permissions import May
from registry.experiments.refreshing import queue_refresh
from registry.experiments.versions import revise

CREATED = Event("experiment.created", "created the experiment")
RENAMED = Event("experiment.renamed", "renamed the experiment “{title}”")
SELF_REVIEW_SET = Event("self-review.set", "turned self-review {setting}")
REASONS_ADDED = Event("reasons.added", "added reasons for exclusion: {reasons}")
TASK_CARD_SAVED = Event("task-card.saved", "saved version {version} of the task card")
CONTRACT_SAVED = Event("contract.saved", "saved version {version} of the target contract")


@transaction.atomic
def create_experiment(*, actor: User, title: str, claim: str) -> Experiment:
    experiment = Experiment.objects.create(title=title)
    with locked(experiment):
        CREATED.record(experiment, actor, private={"title": title})
        admit(actor=actor, experiment=experiment, user=actor, role=Role.OWNER)
        card = TaskCard(experiment=experiment).successor(author=actor, changes={"claim": claim})
        card.save()
        TASK_CARD_SAVED.record(experiment, actor, version=card.number, checksum=card.checksum, claim=claim)
    return experiment


def configure(
    *, actor: User, experiment: Experiment, title: str | None = None, self_review: bool | None = None
) -> None:
    with acting(actor, experiment, May.MANAGE):
        if title is not None and title != experiment.title:
            experiment.title = title
            RENAMED.record(experiment, actor, private={"title": title})
        if self_review is not None and self_review != experiment.self_review:
            experiment.self_review = self_review
            SELF_REVIEW_SET.record(experiment, actor, setting="on" if self_review else "off")
        experiment.save()


def add_reasons(*, actor: User, experiment: Experiment, reasons: Sequence[str]) -> None:
    """Lengthen the list of reasons for exclusion. It never shortens, since decisions cite it."""
    if not all(re.fullmatch(r"\w[\w -]{0,59}", reason) for reason in reasons):
        raise InputError("A reason is a short name of letters and digits, such as sensor_fault.", setting="reasons")
    with acting(actor, experiment, May.WRITE):
        if new := [reason for reason in dict.fromkeys(reasons) if reason not in experiment.reasons]:
            experiment.own_reasons += new
            experiment.save()
            REASONS_ADDED.record(experiment, actor, private={"reasons": ", ".join(new)})
            queue_refresh(experiment, actor)


def save_task_card(
    *, actor: User, experiment: Experiment, based_on: int | None, changes: Mapping[str, Any]
) -> TaskCard:
    _refuse_negative(changes, "horizon", "buffer")
    if changes.get("cutoff"):
        parse_instant(changes["cutoff"])
    with acting(actor, experiment, May.WRITE):
        current = experiment.task_card()
        if card := revise(current, experiment.task_cards.all(), author=actor, based_on=based_on, changes=changes):
            TASK_CARD_SAVED.record(experiment, actor, version=card.number, checksum=card.checksum, claim=card.claim)
            queue_refresh(experiment, actor)
        return card or current


def save_contract(
    *, actor: User, experiment: Experiment, based_on: int | None, changes: Mapping[str, Any]
) -> TargetContract:
    _refuse_negative(changes, "maturity")
    with acting(actor, experiment, May.WRITE):
        current = experiment.contract()
        if contract := revise(current, experiment.contracts.all(), author=actor, based_on=based_on, changes=changes):
            if contract.minimum is not None and contract.maximum is not None and contract.minimum > contract.maximum:
                raise InputError("The highest valid value is below the lowest.", setting="maximum")
            CONTRACT_SAVED.record(experiment, actor, version=contract.number, checksum=contract.checksum)
            queue_refresh(experiment, actor)
        return contract or current


def _refuse_negative(changes: Mapping[str, Any], *fields: str) -> None:
    for field in fields:
        if (changes.get(field) or 0) < 0:
            raise InputError(f"The {field} cannot be negative.", setting=field)
