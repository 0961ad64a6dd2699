from collections.abc import Callable
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from registry.experiments.jobs import jobs_of
from registry.experiments.models import Experiment
from registry.experiments.pages import PageRequest, download, experiment_page, next_step, refusals_shown_on, wait_for
from registry.experiments.permissions import May, require
from registry.experiments.refusals import Refused
from registry.experiments.versions import SHOWN_VERSIONS
from registry.folds import actions, exports
from registry.folds.cautions import before_reserving
from registry.folds.forms import DesignForm, FoldFileForm, ReserveForm, SettingsForm
from registry.folds.presenting import Context, shown_folds, shown_registry, shown_sides
from registry.folds.proposing import Declared
from registry.folds.registries import latest_registry, why_outdated
from registry.folds.steps import reserve_step
from registry.jobs.models import Job
from registry.seal import rounds
from registry.tables.versions import latest_version


@experiment_page()
def overview(request: PageRequest, experiment: Experiment) -> HttpResponse:
    round, registry, version = rounds.current_round(experiment), latest_registry(experiment), latest_version(experiment)
    job = _last_job(experiment, actions.RESERVE, actions.SAVE)
    context: Context = {
        "version": version,
        "round": round,
        "may_reserve": not rounds.why_not_reserve(experiment),
        "reservation": shown_sides(request, round.design) if "summary" in round.design else None,
        "job": job if job and job.state != Job.State.DONE else None,
        "earlier": experiment.fold_registries.select_related("author").order_by("-number")[1 : SHOWN_VERSIONS + 1],
    }
    if registry and version:
        context |= shown_registry(request, registry, Declared(experiment, version)) | {
            "outdated": why_outdated(registry, version)
        }
    return render(request, "folds/overview.html", context)


@experiment_page()
def registry(request: PageRequest, experiment: Experiment, number: int) -> HttpResponse:
    saved = get_object_or_404(experiment.fold_registries, number=number)
    return render(request, "folds/registry.html", shown_registry(request, saved, actions.declared(experiment)))


@experiment_page(May.READ_ROWS)
def registry_file(request: PageRequest, experiment: Experiment, number: int, name: str) -> HttpResponse:
    saved = get_object_or_404(experiment.fold_registries, number=number)
    return download(exports.registry_file(saved, name), name)


@experiment_page()
def reserve(request: PageRequest, experiment: Experiment) -> HttpResponse:
    if refusal := _why_not_here(request, rounds.why_not_reserve):
        return render(request, "folds/reserve.html", refusal)
    declared = actions.declared(experiment)
    form = ReserveForm(request.POST or None, declared=declared, initial=_refused_design(experiment, actions.RESERVE))
    context: Context = {"form": form, "declared": declared, "round": rounds.current_round(experiment)}
    context["cautions"] = before_reserving(declared)
    if "preview" in request.POST:
        context |= _preview(request, form, actions.preview_sides, lambda result: shown_sides(request, result))
    elif form.is_valid():
        with refusals_shown_on(form):
            job = actions.reserve(actor=request.user, experiment=experiment, design=form.design(), **form.folds())
            return wait_for(job, then=next_step(experiment, after=reserve_step(experiment).title))
    return render(request, "folds/sides_preview.html" if request.htmx else "folds/reserve.html", context)


@experiment_page()
def design(request: PageRequest, experiment: Experiment) -> HttpResponse:
    if refusal := _why_not_here(request, actions.why_not_divide):
        return render(request, "folds/design.html", refusal)
    declared, importing = actions.declared(experiment), "import" in request.POST
    # Someone sent here by a fault in the table's own folds should not be offered those again.
    initial = _refused_design(experiment, actions.SAVE) | ({"strategy": ""} if "afresh" in request.GET else {})
    form = DesignForm(None if importing else request.POST or None, declared=declared, initial=initial)
    file_form = FoldFileForm(request.POST, request.FILES) if importing else FoldFileForm()
    context: Context = {"form": form, "file_form": file_form, "declared": declared}
    if "preview" in request.POST:
        context |= _preview(
            request, form, actions.preview_folds, lambda result: shown_folds(request, declared, **result)
        )
    elif (sent := file_form if importing else form).is_valid():
        with refusals_shown_on(sent):
            given: Context = {"design": {}, **file_form.cleaned_data} if importing else {"design": form.design()}
            job = actions.save_folds(actor=request.user, experiment=experiment, **given)
            return wait_for(job, then=reverse("folds:folds", args=[experiment.id]))
    return render(request, "folds/folds_preview.html" if request.htmx else "folds/design.html", context)


def _why_not_here(request: PageRequest, policy: Callable[[Experiment], Refused | None]) -> Context:
    """What a form's page shows in place of the form. A write that cannot be made is refused outright."""
    if request.method == "POST":
        require(request.role, May.WRITE)
    if not request.experiment.table_versions.exists():
        return {"no_table": True}
    refusal = policy(request.experiment)
    return {"refusal": refusal.message} if refusal else {}


def _preview(
    request: PageRequest, form: SettingsForm, ask: Callable[..., Job], present: Callable[[Any], Context]
) -> Context:
    """Sending the same form again finds the same job, which is how the panel waits for it."""
    if form.is_valid():
        with refusals_shown_on(form):
            job = ask(actor=request.user, experiment=request.experiment, design=form.design())
            return {"preview_job": job, "preview": present(job.result) if job.state == Job.State.DONE else None}
    return {}


def _last_job(experiment: Experiment, *names: str) -> Job | None:
    """The latest of these jobs, unless a later attempt has succeeded. A job that has moved on has another name."""
    job = jobs_of(experiment).filter(name__in=names).first()
    records = experiment.placements if job and job.name == actions.RESERVE else experiment.fold_registries
    return None if not job or records.filter(created_at__gt=job.created_at).exists() else job


def _refused_design(experiment: Experiment, name: str) -> Context:
    """What was typed before a job turned it down, so that the form can start from there."""
    job = _last_job(experiment, name)
    return job.arguments["given"] if job and job.state == Job.State.FAILED else {}
