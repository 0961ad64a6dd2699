from collections.abc import Iterable, Iterator
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from audit import actions, presenting, profiles, status
from audit.checks import CHECKS
from audit.exports import findings_csv
from audit.forms import AcceptanceForm
from audit.models import Audit, Finding
from audit.reports import pictures
from audit.steps import running_job
from registry.core import charts
from registry.experiments.jobs import jobs_of
from registry.experiments.models import Experiment
from registry.experiments.pages import (
    PageRequest,
    download,
    experiment_page,
    next_step,
    page_of,
    refusals_shown_on,
    wait_for,
)
from registry.experiments.permissions import May
from registry.experiments.refreshing import REFRESH
from registry.reviews.views import announce
from registry.tables.decisions import KIND as DECISION
from registry.tables.proposals import DECISION_KINDS
from registry.tables.versions import require_table

FINDINGS_ON_A_PAGE = 25
WAITING_LISTED = 5
REPAIRS_MATCHED = 100


@experiment_page()
def findings(request: PageRequest, experiment: Experiment) -> HttpResponse:
    job, audit = running_job(experiment), status.latest_audit(experiment)
    if "onward" in request.GET and audit and not audit.findings.exists() and not audit.report["crashed"]:
        messages.success(request, "The table is stored, and its first audit found nothing to repair.")
        return redirect(next_step(experiment))
    context: dict[str, Any] = {"audit": audit, "job": job, "next": request.path}
    if not job and experiment.table_versions.exists() and not status.current_audit(experiment):
        context |= {"stalled": True, "failed": jobs_of(experiment).filter(name=REFRESH).first()}
    if audit:
        page = page_of(request, audit.findings.select_related("acceptance__review"), FINDINGS_ON_A_PAGE)
        waiting = experiment.proposals.open().filter(kind__in=DECISION_KINDS)
        context |= {
            "page": page,
            "cards": _cards(experiment, page),
            "unaccepted": audit.findings.unaccepted_warnings().count(),
            "waiting": waiting.defer("content", "details")[:WAITING_LISTED],
            "waiting_count": waiting.count(),
            "not_checked": [(CHECKS[entry["check"]], entry["needs"]) for entry in audit.report["not_checked"]],
            "passed": [CHECKS[name] for name in audit.report["passed"]],
        }
    return render(request, "audit/findings.html", context)


def _cards(experiment: Experiment, findings: Iterable[Finding]) -> Iterator[tuple[Any, ...]]:
    """Each finding, its remedies, and what already waits for review: a reason to accept it, or a repair of its rows."""
    acceptances = actions.open_acceptances(experiment)
    decisions = experiment.proposals.open().filter(kind=DECISION).defer("details").order_by("-created_at")
    repairs = list(decisions[:REPAIRS_MATCHED])
    for found in findings:
        repair = next((proposal for proposal in repairs if _repairs(proposal.content, found)), None)
        yield found, presenting.remedies(found), acceptances.get(actions.identity(found)), repair


def _repairs(decision: dict[str, Any], finding: Finding) -> bool:
    if not (rows := decision["rows"]):
        return "recode" in finding.content["remedies"] and decision["column"] in finding.columns
    return rows == finding.rows or ("keys" in rows and set(rows["keys"]) <= set(finding.rows.get("keys", [])))


@experiment_page()
def finding(request: PageRequest, experiment: Experiment, audit_number: int, number: int) -> HttpResponse:
    finding = get_object_or_404(Finding, audit__experiment=experiment, audit__number=audit_number, number=number)
    if request.htmx:
        return render(request, "audit/evidence.html", presenting.evidence(finding, request.may))
    earlier = actions.open_acceptances(experiment).get(actions.identity(finding))
    form = AcceptanceForm(request.POST or None, initial=earlier.content if earlier else None)
    if form.is_valid():
        with refusals_shown_on(form):
            announce(request, actions.propose_acceptance(actor=request.user, finding=finding, **form.cleaned_data))
            return redirect("audit:findings", experiment.id)
    context = {
        "finding": finding,
        "check": CHECKS[finding.check_name],
        "form": form,
        "remedies": presenting.remedies(finding),
        "can_accept": request.may["write"] and not actions.why_not_accept(finding),
        "is_latest": finding.audit == status.latest_audit(experiment),
    }
    return render(request, "audit/finding.html", context | presenting.evidence(finding, request.may))


@experiment_page()
def figure(request: PageRequest, experiment: Experiment, audit_number: int, position: int) -> HttpResponse:
    """The ranking at position 0, then the tables of missingness. Each is drawn when it is looked at."""
    report = get_object_or_404(Audit, experiment=experiment, number=audit_number).report
    tables = report["missingness"] if request.may["read_rows"] else []
    if position == 0 and report["ranking"]:
        chart = pictures.draw_ranking(report["ranking"])
    elif 1 <= position <= len(tables):
        chart = pictures.draw(tables[position - 1])
    else:
        raise Http404
    return render(request, "partials/chart.html", {"chart": chart})


@experiment_page(May.READ_ROWS)
def profile(request: PageRequest, experiment: Experiment) -> HttpResponse:
    version, column = require_table(experiment), request.GET.get("column", "")
    if column not in version.types:
        raise Http404
    found = profiles.profile(version, column)
    bins = found and found["histogram"]
    chart = charts.histogram(f"{column} on development rows", bins["edges"], bins["counts"]) if bins else None
    return render(request, "audit/profile.html", {"profile": found, "chart": chart})


@experiment_page(May.UPLOAD)
@require_POST
def again(request: PageRequest, experiment: Experiment) -> HttpResponse:
    job = actions.audit_again(actor=request.user, experiment=experiment)
    return wait_for(job, then=reverse("audit:findings", args=[experiment.id]))


@experiment_page()
def export(request: PageRequest, experiment: Experiment) -> HttpResponse:
    return download(findings_csv(experiment), "modelling_data_audit.csv")
