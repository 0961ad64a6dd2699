"""Proposing decisions, and the list of those that were made."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from registry.core.table import EXCLUDED, KEY, SIDE, Side
from registry.experiments.actions import add_reasons
from registry.experiments.models import Experiment
from registry.experiments.pages import PageRequest, experiment_page, page_of, refusals_shown_on
from registry.experiments.permissions import May
from registry.reviews.models import Proposal
from registry.reviews.views import announce
from registry.seal import rows
from registry.tables import decisions, display, selections, versions
from registry.tables.forms.decisions import DecisionForm, DuplicatesForm, ReasonsForm, RowsForm
from registry.tables.models import Action, TableVersion
from registry.tables.proposals import DECISION_KINDS

UNASSIGNED = "unassigned"
OFFERED = [action for action in Action if action != Action.RENUMBER]


@experiment_page()
def decisions_made(request: PageRequest, experiment: Experiment) -> HttpResponse:
    form = ReasonsForm(request.POST or None)
    if form.is_valid():
        with refusals_shown_on(form):
            add_reasons(actor=request.user, experiment=experiment, **form.cleaned_data)
            messages.success(request, "The reason can now be chosen.")
            return redirect(request.path)
    made = experiment.proposals.filter(kind__in=DECISION_KINDS).select_related("author").order_by("-created_at")
    context = {"page": page_of(request, made.defer("content", "details")), "form": form, "actions": OFFERED}
    return render(request, "tables/decisions.html", context | {"version": versions.latest_version(experiment)})


@experiment_page(May.WRITE)
def decide(request: PageRequest, experiment: Experiment, action: str) -> HttpResponse:
    if action not in OFFERED:
        raise Http404
    return _propose(request, Action(action), request.GET.dict())


@experiment_page(May.WRITE)
def revise(request: PageRequest, experiment: Experiment, proposal_id: UUID) -> HttpResponse:
    proposal = get_object_or_404(experiment.proposals, id=proposal_id, kind=decisions.KIND)
    content = proposal.content
    initial = content | {
        "version": proposal.checksum,
        "selection": selections.token(content["rows"]) if content["rows"] else "",
    }
    return _propose(request, Action(content["action"]), initial, proposal)


@experiment_page(May.WRITE)
def duplicates(request: PageRequest, experiment: Experiment) -> HttpResponse:
    form = DuplicatesForm(request.POST or None, initial=request.GET.dict())
    if form.is_valid():
        with refusals_shown_on(form):
            return _sent(
                request, decisions.settle_duplicates(actor=request.user, experiment=experiment, **form.arguments())
            )
    return _show(request, form, versions.require_table(experiment), "Settle repeated IDs")


def _propose(
    request: PageRequest, action: Action, initial: dict[str, Any], revising: Proposal | None = None
) -> HttpResponse:
    version = versions.require_table(request.experiment)
    if initial.get("selection") == UNASSIGNED:
        initial["selection"] = _unassigned(version)
    form = DecisionForm(request.POST or None, action=action, table=version, initial=initial)
    if form.is_valid():
        given = form.arguments()
        seen = given.pop("version")
        with refusals_shown_on(form):
            proposal = decisions.propose(
                actor=request.user,
                experiment=request.experiment,
                action=action,
                revising=(revising, seen) if revising else None,
                **given,
            )
            return _sent(request, proposal)
    return _show(request, form, version, str(action.label), action=action)


def _show(request: PageRequest, form: RowsForm, version: TableVersion, title: str, **more: Any) -> HttpResponse:
    """A few rows are listed to tick; more are taken whole, with the first of them shown."""
    context = {"form": form, "title": title, **more}
    if selection := form.initial.get("selection"):
        keys = selections.from_token(selection)
        at_fault = [form.initial["column"]] if form.initial.get("column") else []
        context |= {"sheet": display.picked_rows(version, keys, at_fault=at_fault), "selection": selection}
        if len(keys) <= display.MOST_ROWS:
            context["ticked"] = form.cleaned_data.get("keys", []) if form.is_bound else keys.tolist()
            context["to_tick"] = True
    return render(request, "tables/decide.html", context)


def _sent(request: PageRequest, proposal: Proposal) -> HttpResponse:
    announce(request, proposal)
    return redirect("audit:findings", proposal.experiment_id)


def _unassigned(version: TableVersion) -> str:
    table = rows.open_cells(version.experiment, version.file)
    waiting = (table[SIDE].to_numpy() == Side.UNASSIGNED) & ~table[EXCLUDED].to_numpy()
    return selections.token(selections.keep(table[KEY].to_numpy()[waiting]))
