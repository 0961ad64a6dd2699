"""The list of experiments, and each one's home page and history."""

from django.db.models import OuterRef, Subquery, Value
from django.db.models.functions import Coalesce
from django.http import HttpResponse
from django.shortcuts import render

from registry.evidence import history as ledger
from registry.evidence.forms import HistoryForm, SearchForm
from registry.evidence.tasklist import next_task, tasks_of
from registry.evidence.verdicts import verdict_of
from registry.experiments.models import Experiment
from registry.experiments.pages import PageRequest, experiment_page, page_of
from registry.experiments.steps import Move
from registry.seal.models import Round, State

LINES_ON_A_PAGE = 50


def experiments(request: PageRequest) -> HttpResponse:
    form = SearchForm(request.GET)
    form.is_valid()
    state = form.cleaned_data.pop("state", "")
    mine = Experiment.objects.visible_to(request.user).matching(**form.cleaned_data).only("title", "created_at")
    if state:
        latest = Subquery(Round.objects.filter(experiment=OuterRef("id")).reverse().values("state")[:1])
        mine = mine.alias(state=Coalesce(latest, Value(State.UNRESERVED.value))).filter(state=state)
    page = page_of(request, mine, size=25)
    rounds = {round.experiment_id: round for round in Round.objects.filter(experiment__in=[it.id for it in page])}
    return render(request, "evidence/experiments.html", {"form": form, "page": page, "rounds": rounds})


@experiment_page()
def home(request: PageRequest, experiment: Experiment) -> HttpResponse:
    tasks = tasks_of(experiment)
    context = {
        "verdict": verdict_of(experiment),
        "tasks": tasks,
        "next": next_task(tasks, request.may),
        "is_working": any(task.move == Move.FOLDLOCK for task in tasks),
    }
    return render(request, "evidence/home.html", context)


@experiment_page()
def history(request: PageRequest, experiment: Experiment) -> HttpResponse:
    form = HistoryForm(request.GET, experiment=experiment)
    form.is_valid()
    found = list(ledger.select(experiment, **form.cleaned_data)[: LINES_ON_A_PAGE + 1])
    older = found[-2].number if len(found) > LINES_ON_A_PAGE else None
    context = {"form": form, "lines": ledger.lines(found[:LINES_ON_A_PAGE]), "older": older}
    return render(request, "evidence/history.html", context)
