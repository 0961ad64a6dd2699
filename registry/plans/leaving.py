"""Leaving the check of the first plan to change a section, without losing the models that were ticked there."""

from collections.abc import Mapping

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from registry.experiments.pages import PageRequest
from registry.plans import actions
from registry.plans.forms import CandidatesForm
from registry.plans.gate import NextPlan


def leave_to_change(request: PageRequest, models: CandidatesForm | None, written_on: Mapping[int, str]) -> HttpResponse:
    experiment, section = request.experiment, request.POST["change"]
    if models and models.is_bound and models.has_changed():
        if not models.is_valid():
            messages.warning(request, "No model was ticked, so the draft keeps those that it had.")
        elif request.POST.get("checksum") != NextPlan(experiment).checksum:
            messages.warning(request, "The plan changed meanwhile, so the models that you ticked were not saved.")
        else:
            number, changes = models.current.number, models.cleaned_data
            actions.save_draft(actor=request.user, experiment=experiment, based_on=number, changes=changes)
            messages.success(request, "The models that you ticked are saved in the plan's draft.")
    page = {str(number): name for number, name in written_on.items()}.get(section, "plans:edit")
    return redirect(reverse(page, args=[experiment.id], fragment=f"section-{section}"))
