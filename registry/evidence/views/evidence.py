"""The report, the packages and the sharing of them, as the team sees these."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.forms import Form
from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from registry.evidence import packages, sharing
from registry.evidence.copying import copy_experiment
from registry.evidence.forms import CopyForm, LinkForm, PublishForm, WithdrawForm
from registry.evidence.models import Variant
from registry.evidence.registration import Registration
from registry.experiments.models import Experiment
from registry.experiments.pages import PageRequest, experiment_page, refusals_shown_on, wait_for
from registry.experiments.permissions import GRANTS, May, require

_ABOUT = {
    Variant.FULL: "Everything, with the development rows. For those who may see the data.",
    Variant.NO_ROWS: "Everything but rows and row IDs. For a paper's supplement.",
    Variant.ANONYMOUS: "No rows, and no names or network addresses. For blind review.",
}


def public_url(request: Any, key: object) -> str:
    return str(request.build_absolute_uri(reverse("evidence:shared", args=[key])))


@experiment_page()
def evidence(request: PageRequest, experiment: Experiment) -> HttpResponse:
    return _evidence_page(request, LinkForm())


def _evidence_page(request: PageRequest, form: LinkForm, **more: Any) -> HttpResponse:
    experiment, publication = request.experiment, sharing.publication_of(request.experiment)
    allowed = [variant for variant in Variant if packages.needed_for(variant) in GRANTS[request.role]]
    context = {
        "packages": [(variant, _ABOUT[variant], packages.current(experiment, variant)) for variant in allowed],
        "publication": publication,
        "public_url": publication and public_url(request, publication.key),
        "withdrawal": sharing.withdrawal_of(experiment),
        "why_not_publish": sharing.why_not_publish(experiment),
        "links": experiment.links.all(),
        "form": form,
    }
    return render(request, "evidence/evidence.html", context | more)


@experiment_page()
def report(request: PageRequest, experiment: Experiment) -> HttpResponse:
    registration = Registration.of(experiment, anonymous="anonymous" in request.GET)
    return render(request, "evidence/report.html", {"registration": registration})


@experiment_page()
def package(request: PageRequest, experiment: Experiment, variant: str) -> HttpResponseBase:
    if variant not in Variant.values:
        raise Http404
    require(request.role, packages.needed_for(variant))
    if request.method != "POST":
        return packages.as_download(packages.latest(experiment, variant))
    job = packages.request_package(actor=request.user, experiment=experiment, variant=variant)
    return wait_for(job, then=reverse("evidence:evidence", args=[experiment.id]))


@experiment_page(May.MANAGE)
def make_link(request: PageRequest, experiment: Experiment) -> HttpResponse:
    form = LinkForm(request.POST or None)
    if not form.is_valid():
        return _evidence_page(request, form)
    _, secret = sharing.make_link(actor=request.user, experiment=experiment, **form.cleaned_data)
    return _evidence_page(request, LinkForm(), secret=public_url(request, secret))


@experiment_page(May.MANAGE)
@require_POST
def revoke_link(request: PageRequest, experiment: Experiment, link_id: UUID) -> HttpResponse:
    sharing.revoke_link(actor=request.user, experiment=experiment, link_id=link_id)
    messages.success(request, "The link no longer works.")
    return redirect("evidence:evidence", experiment.id)


@experiment_page(May.MANAGE)
def publish(request: PageRequest, experiment: Experiment) -> HttpResponse:
    current = sharing.publication_of(experiment)
    initial = {"opens_on": current.opens_on.isoformat(), "anonymous": current.anonymous} if current else {}
    return _confirm(
        request, PublishForm(request.POST or None, initial=initial), sharing.publish, "evidence/publish.html"
    )


@experiment_page(May.MANAGE)
@require_POST
def call_off(request: PageRequest, experiment: Experiment) -> HttpResponse:
    sharing.call_off(actor=request.user, experiment=experiment)
    return redirect("evidence:evidence", experiment.id)


@experiment_page(May.MANAGE)
def withdraw(request: PageRequest, experiment: Experiment) -> HttpResponse:
    return _confirm(request, WithdrawForm(request.POST or None), sharing.withdraw, "evidence/withdraw.html")


def _confirm(request: PageRequest, form: Form, action: Callable[..., object], template: str) -> HttpResponse:
    if form.is_valid():
        with refusals_shown_on(form):
            messages.success(
                request, f"{action(actor=request.user, experiment=request.experiment, **form.cleaned_data)}."
            )
            return redirect("evidence:evidence", request.experiment.id)
    return render(request, template, {"form": form})


@experiment_page()
def copy(request: PageRequest, experiment: Experiment) -> HttpResponse:
    form = CopyForm(request.POST or None, initial={"title": f"Copy of {experiment.title}"[:200]})
    if form.is_valid():
        with refusals_shown_on(form):
            return redirect(copy_experiment(actor=request.user, source=experiment, **form.cleaned_data))
    return render(request, "evidence/copy.html", {"form": form})
