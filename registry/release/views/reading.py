"""The state of each round, the access trail and the receipts."""

import json

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from registry.experiments.models import Experiment
from registry.experiments.pages import PageRequest, download, experiment_page, page_of
from registry.ledger import signing
from registry.release import exports, trail
from registry.release.calls import unwritten_refusals
from registry.release.forms import TrailFilterForm
from registry.release.models import Scope
from registry.release.standing import Standing


@experiment_page()
def final_test(request: PageRequest, experiment: Experiment) -> HttpResponse:
    standing, rounds = Standing(experiment), exports.rounds_json(experiment)
    context = {
        "standing": standing,
        "scored": rounds[-1]["result"] if rounds else None,
        "earlier": rounds[-2::-1],
        "reuse": trail.reuse_found(experiment),
        "obstacles": {scope: standing.obstacles(scope) for scope in Scope.values},
        "mine": {scope: request.may["write"] and standing.approval_for(request.user, scope) for scope in Scope.values},
        "can_ask": {scope: request.may["write"] and not standing.obstacles_to_asking(scope) for scope in Scope.values},
        "approval": next(iter(standing.approvals(Scope.SCORE)), None),
        "labels_request": standing.open_request(Scope.LABELS),
    }
    return render(request, "release/final_test.html", context)


@experiment_page()
def accesses(request: PageRequest, experiment: Experiment) -> HttpResponse:
    form = TrailFilterForm(request.GET)
    filters = form.cleaned_data if form.is_valid() else {}
    if request.GET.get("format") == "csv":
        return download(exports.accesses_csv(experiment, **filters), "access_log.csv")
    page = page_of(request, trail.trail(experiment, **filters).reverse())
    context = {
        "form": form,
        "page": page,
        "accesses": [trail.described(entry) for entry in page],
        "filtered": any(filters.values()),
        "unwritten": unwritten_refusals(experiment),
    }
    return render(request, "release/trail.html", context)


@experiment_page()
def receipts(request: PageRequest, experiment: Experiment) -> HttpResponse:
    page = page_of(request, trail.with_receipts(experiment))
    titled = [(entry, trail.receipt_title(entry)) for entry in page]
    return render(request, "release/receipts.html", {"page": page, "receipts": titled})


@experiment_page()
def receipt(request: PageRequest, experiment: Experiment, number: int) -> HttpResponse:
    entry = get_object_or_404(trail.with_receipts(experiment), number=number)
    return download(json.dumps(signing.receipt(entry), indent=2), f"receipt-{number}.json", "application/json")
