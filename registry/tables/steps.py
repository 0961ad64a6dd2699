from django.template.defaultfilters import pluralize
from django.urls import reverse

from registry.experiments.jobs import jobs_of
from registry.experiments.models import Experiment
from registry.experiments.steps import Blocker, Move, Step
from registry.reviews.models import State
from registry.tables import versions
from registry.tables.proposals import DECISION_KINDS
from registry.tables.sources import INSPECT, SET_UP


def table_step(experiment: Experiment) -> Step:
    title = "Upload the table"
    if version := versions.latest_version(experiment):
        rows, columns = version.reconciliation["source_rows"], len(version.columns)
        summary = f"{rows:,} rows and {columns:,} columns, in version {version.number}."
        return Step(title=title, url=reverse("tables:table", args=[experiment.id]), summary=summary)
    if not (source := experiment.sources.first()):
        url = reverse("tables:upload", args=[experiment.id])
        return Step(title=title, url=url, blockers=[Blocker("Upload a table with one row for each case.", url)])
    url = source.get_absolute_url()
    busy = jobs_of(experiment).filter(name__in=[INSPECT, SET_UP]).unfinished().exists()
    blocker = (
        Blocker("The file is being read.", url, Move.FOLDLOCK) if busy else Blocker("Confirm the columns' roles.", url)
    )
    return Step(title=title, url=url, summary=f"“{source.name}” is uploaded.", blockers=[blocker])


def open_decisions(experiment: Experiment, kinds: tuple[str, ...] = DECISION_KINDS) -> list[Blocker]:
    waiting = experiment.proposals.filter(kind__in=kinds)
    url = f"{reverse('reviews:proposals', args=[experiment.id])}?open"
    blockers = []
    if count := waiting.filter(state=State.PENDING).count():
        text = f"{count:,} decision{pluralize(count, ' waits,s wait')} for review."
        blockers.append(Blocker(text, url, Move.REVIEWER))
    if count := waiting.filter(state=State.RETURNED).count():
        text = f"{count:,} decision{pluralize(count, ' was,s were')} returned. Revise or withdraw."
        blockers.append(Blocker(text, url, is_returned=True))
    return blockers
