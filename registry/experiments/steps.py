"""The steps of an experiment. Each app says how its own stand; the home page and the freeze gate both read them."""

from dataclasses import dataclass, field
from enum import StrEnum

from django.urls import reverse

from registry.experiments.models import Experiment
from registry.experiments.versions import Version


class Move(StrEnum):
    """Whose move it is."""

    ANALYST = "an analyst"
    REVIEWER = "a reviewer"
    FOLDLOCK = "Foldlock"


@dataclass(frozen=True)
class Blocker:
    text: str
    #: The page on which it can be cleared.
    url: str
    move: Move = Move.ANALYST
    #: A reviewer has sent something back, and is waiting for it.
    is_returned: bool = False


@dataclass(frozen=True, kw_only=True)
class Step:
    title: str
    url: str
    #: What has been done so far, in a few words. Empty until the step is started.
    summary: str = ""
    #: What is still to do. With none, the step is done.
    blockers: list[Blocker] = field(default_factory=list)
    #: The earlier step that this one cannot start without, in words such as "a table".
    needs: str = ""


def task_step(experiment: Experiment) -> Step:
    card, url = experiment.task_card(), reverse("experiments:task-card", args=[experiment.id])
    summary = f"The model must work on {card.get_claim_display().lower()}." if card.number > 1 else ""
    return Step(title="Describe the task", url=url, summary=summary, blockers=_unanswered(card, "task card", url))


def target_step(experiment: Experiment) -> Step:
    contract, url = experiment.contract(), reverse("experiments:contract", args=[experiment.id])
    blockers = _unanswered(contract, "target contract", url)
    return Step(title="Define the target", url=url, summary=contract.name, blockers=blockers)


def _unanswered(document: Version, name: str, url: str) -> list[Blocker]:
    missing = document.unanswered()
    return [Blocker(f"The {name} still needs: {', '.join(missing).lower()}.", url)] if missing else []
