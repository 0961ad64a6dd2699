"""Starting an experiment, and its task card and target contract."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render

from registry.experiments import actions
from registry.experiments.forms import ContractForm, NewExperimentForm, TaskCardForm, VersionForm
from registry.experiments.models import Experiment
from registry.experiments.pages import PageRequest, experiment_page, next_step, refusals_shown_on
from registry.experiments.versions import recent_changes


def new(request: PageRequest) -> HttpResponse:
    form = NewExperimentForm(request.POST or None)
    if form.is_valid():
        given, actor = form.cleaned_data, request.user
        answers = {name: given[name] for name in form.needed}
        with transaction.atomic():
            experiment = actions.create_experiment(actor=actor, title=given["title"], claim=given["claim"])
            actions.configure(actor=actor, experiment=experiment, self_review=given["self_review"])
            card = actions.save_task_card(actor=actor, experiment=experiment, based_on=None, changes=answers)
        return redirect(experiment if card.unanswered() else next_step(experiment))
    return render(request, "experiments/new.html", {"form": form})


@experiment_page()
def task_card(request: PageRequest, experiment: Experiment) -> HttpResponse:
    form = TaskCardForm(request.POST or None, current=experiment.task_card())
    return _edit(request, form, actions.save_task_card, experiment.task_cards, "experiments/task_card.html")


@experiment_page()
def contract(request: PageRequest, experiment: Experiment) -> HttpResponse:
    form = ContractForm(request.POST or None, current=experiment.contract())
    return _edit(request, form, actions.save_contract, experiment.contracts, "experiments/contract.html")


def _edit(
    request: PageRequest, form: VersionForm, save: Callable[..., Any], history: Any, template: str
) -> HttpResponse:
    if form.is_valid():
        with refusals_shown_on(form):
            saved = save(actor=request.user, experiment=request.experiment, **form.revision())
            messages.success(
                request, "Nothing needed changing." if saved.number == form.current.number else f"Saved: {saved}."
            )
            finishes_step = form.current.unanswered() and not saved.unanswered()
            return redirect(next_step(request.experiment) if finishes_step else request.experiment)
    return render(request, template, {"form": form, "versions": recent_changes(history)})
