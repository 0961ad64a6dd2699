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
from registry.experiments.pages import PageRequest, experiment_page, refusals_shown_on
from registry.experiments.versions import with_differences

SHOWN_VERSIONS = 20


def new(request: PageRequest) -> HttpResponse:
    form = NewExperimentForm(request.POST or None)
    if form.is_valid():
        self_review = form.cleaned_data.pop("self_review")
        with transaction.atomic():
            experiment = actions.create_experiment(actor=request.user, **form.cleaned_data)
            actions.configure(actor=request.user, experiment=experiment, self_review=self_review)
        return redirect(experiment)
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
            messages.success(request, f"Saved: {saved}.")
            return redirect(request.experiment)
    versions = with_differences(list(history.select_related("author")[: SHOWN_VERSIONS + 1]))
    return render(request, template, {"form": form, "versions": versions[:SHOWN_VERSIONS]})
