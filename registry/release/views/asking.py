"""The two requests."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from registry.experiments.models import Experiment
from registry.experiments.pages import PageRequest, experiment_page, refusals_shown_on
from registry.experiments.permissions import May
from registry.release import requesting
from registry.release.forms import LabelsRequestForm, ReasonForm, ReleaseRequestForm
from registry.release.models import Scope
from registry.release.standing import Standing
from registry.reviews.models import Proposal, State
from registry.reviews.views import announce


@experiment_page(May.WRITE)
def request_release(request: PageRequest, experiment: Experiment) -> HttpResponse:
    standing = Standing(experiment)
    if standing.plan is None or (standing.obstacles_to_asking(Scope.SCORE) and not request.POST):
        return redirect("release:final-test", experiment.id)
    earlier = experiment.proposals.filter(kind="release", content__bound_to__round=standing.round.number).last()
    form: ReasonForm = ReasonForm(request.POST or None)
    if not standing.opening:
        form = ReleaseRequestForm(
            request.POST or None, plan=standing.plan, earlier=earlier.content if earlier else None
        )
    if form.is_valid():
        with refusals_shown_on(form):
            return _onward(
                request, requesting.request_release(actor=request.user, experiment=experiment, **form.wanted())
            )
    return render(request, "release/request.html", {"form": form, "standing": standing})


@experiment_page(May.WRITE)
def request_labels(request: PageRequest, experiment: Experiment) -> HttpResponse:
    standing = Standing(experiment)
    if standing.obstacles_to_asking(Scope.LABELS) and not request.POST:
        return redirect("release:final-test", experiment.id)
    earlier = standing.open_request(Scope.LABELS)
    form = LabelsRequestForm(request.POST or None, initial=earlier.content if earlier else {})
    if form.is_valid():
        with refusals_shown_on(form):
            return _onward(
                request, requesting.request_labels(actor=request.user, experiment=experiment, **form.wanted())
            )
    return render(request, "release/request_labels.html", {"form": form, "standing": standing})


def _onward(request: PageRequest, proposal: Proposal) -> HttpResponse:
    """Someone who has just approved their own request goes straight to the last check, if no file is needed."""
    announce(request, proposal)
    asked = proposal.content
    if proposal.state == State.APPROVED and asked["workflow"].get("built_in", True):
        return redirect(f"{reverse('release:check', args=[proposal.experiment_id])}?scope={asked['scope']}")
    return redirect("release:final-test", proposal.experiment_id)
