from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from registry.core.claims import Task
from registry.core.learning import BASELINES, CANDIDATES, MODELS
from registry.core.scoring import METRICS, Metric, metrics_for
from registry.core.scoring.metrics import error_metric
from registry.experiments.jobs import jobs_of
from registry.experiments.models import Experiment
from registry.experiments.pages import PageRequest, experiment_page, page_of, refusals_shown_on
from registry.experiments.permissions import May
from registry.runs import actions, listing, pictures, standing
from registry.runs.basis import Basis, find_basis, require_basis
from registry.runs.exports import summary_of
from registry.runs.forms import LadderForm, RunForm, UploadForm
from registry.runs.models import Kind, Run


@experiment_page()
def runs(request: PageRequest, experiment: Experiment) -> HttpResponse:
    basis, obstacle = find_basis(experiment)
    page = page_of(request, listing.runs_of(experiment).exclude(kind=Kind.LADDER).defer("result__summary"), 25)
    context = {
        "basis": basis,
        "obstacle": obstacle,
        "page": page,
        "job": listing.job_in_hand(experiment),
        "budget": standing.budget(experiment, basis.plan if basis else None),
        "planned": standing.still_to_run(basis) if basis else [],
    }
    return render(request, "runs/runs.html", context | (_comparison(request, list(page), basis) if page else {}))


@experiment_page()
def run(request: PageRequest, experiment: Experiment, number: int) -> HttpResponse:
    found = get_object_or_404(listing.runs_of(experiment), number=number)
    context = {"run": found, "job": None if found.outcome else jobs_of(experiment).get(id=found.job_id)}
    if summary := summary_of(found, with_rows=request.may["read_rows"]):
        context |= _ladder_result(summary) if found.kind == Kind.LADDER else _result(request, found, summary)
    return render(request, "runs/run.html", context)


@experiment_page(May.WRITE)
def new(request: PageRequest, experiment: Experiment) -> HttpResponse:
    basis = require_basis(experiment)
    menu = {"Candidates": CANDIDATES.for_task(basis.terms.task), "Baselines": BASELINES.for_task(basis.terms.task)}
    model = MODELS.get(request.GET.get("model", menu["Candidates"][0].key))
    if not model or basis.terms.task not in model.tasks:
        raise Http404
    form = RunForm(request.POST if request.method == "POST" else None, basis=basis, model=model)
    if form.is_valid():
        with refusals_shown_on(form):
            return redirect(actions.start_run(actor=request.user, experiment=experiment, **form.wanted()))
    context = {"form": form, "model": model, "menu": menu, "basis": basis}
    return render(request, "runs/new.html", context | {"budget": standing.budget(experiment, basis.plan)})


@experiment_page(May.WRITE)
@require_POST
def planned(request: PageRequest, experiment: Experiment) -> HttpResponse:
    actions.start_planned_runs(actor=request.user, experiment=experiment)
    return redirect("runs:runs", experiment.id)


@experiment_page(May.WRITE)
def upload(request: PageRequest, experiment: Experiment) -> HttpResponse:
    basis = require_basis(experiment)
    form = UploadForm(request.POST or None, request.FILES or None, basis=basis)
    if form.is_valid():
        with refusals_shown_on(form):
            return redirect(actions.upload_run(actor=request.user, experiment=experiment, **form.wanted()))
    context = {"form": form, "basis": basis, "budget": standing.budget(experiment, basis.plan)}
    return render(request, "runs/upload.html", context)


@experiment_page()
def ladder(request: PageRequest, experiment: Experiment) -> HttpResponse:
    basis, obstacle = find_basis(experiment, needs_folds=False)
    form = LadderForm(request.POST or None, basis=basis) if basis else None
    if form is not None and form.is_valid():
        with refusals_shown_on(form):
            actions.start_run(actor=request.user, experiment=experiment, ladder=True, **form.cleaned_data)
            return redirect("runs:ladder", experiment.id)
    ladders = list(listing.runs_of(experiment).filter(kind=Kind.LADDER)[:25])
    context: dict[str, Any] = {"form": form, "obstacle": obstacle, "earlier": ladders[1:]}
    for latest in ladders[:1]:
        context |= {"run": latest, "job": None if latest.outcome else jobs_of(experiment).get(id=latest.job_id)}
        context |= _ladder_result(latest.outcome.summary) if latest.outcome else {}
    return render(request, "runs/ladder.html", context)


def _chosen_metric(request: PageRequest, task: Task, primary: str) -> dict[str, Any]:
    metrics, wanted = metrics_for(task), METRICS.get(request.GET.get("metric", ""))
    metric: Metric = wanted if wanted and wanted in metrics else METRICS[primary]
    error = None if metric.in_target_unit else error_metric(task)
    return {"metric": metric, "metrics": metrics, "primary": primary, "error": error}


def _comparison(request: PageRequest, runs: list[Run], basis: Basis | None) -> dict[str, Any]:
    terms = basis.terms if basis else runs[0].terms
    chosen = _chosen_metric(request, terms.task, terms.metric)
    comparable = listing.comparable(runs, chosen["metric"].key)
    scores = [run.outcome.headline.get(chosen["metric"].key, {}) for run in runs if run.outcome]
    return chosen | {
        "comparable": comparable,
        "baseline": (comparable[0].terms if comparable else terms).baseline,
        "has_spread": any(score.get("spread") is not None for score in scores),
        "charts": pictures.comparison(comparable, chosen["metric"]),
    }


def _result(request: PageRequest, run: Run, summary: dict[str, Any]) -> dict[str, Any]:
    chosen = _chosen_metric(request, run.terms.task, run.terms.metric)
    key = chosen["metric"].key
    by_fold = (summary["folds"], summary["scores"][key]["folds"], summary["baseline_scores"][key]["folds"])
    return chosen | {
        "summary": summary,
        "score": run.result.headline[key],
        "primary_metric": METRICS[run.terms.metric],
        "folds": list(zip(*by_fold, strict=True))[:200],
        "charts": pictures.of_run(run, summary, chosen["metric"]),
    }


def _ladder_result(summary: dict[str, Any]) -> dict[str, Any]:
    metric, chart = METRICS[summary["metric"]], pictures.ladder(summary)
    return {"ladder": summary, "metric": metric, "chart": chart, "rung_names": pictures.RUNG_NAMES}
