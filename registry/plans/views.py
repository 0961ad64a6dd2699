from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from registry.core.claims import Task
from registry.experiments.acting import locked
from registry.experiments.models import Experiment
from registry.experiments.pages import PageRequest, download, experiment_page, next_step, refusals_shown_on
from registry.experiments.permissions import May
from registry.experiments.versions import recent_changes
from registry.plans import actions, documents
from registry.plans.drafts import current_draft
from registry.plans.forms import CandidatesForm, DraftForm, SubmitForm
from registry.plans.frozen import frozen_versions, stage_now
from registry.plans.gate import NextPlan, open_proposal
from registry.plans.leaving import leave_to_change
from registry.plans.models import PlanVersion, Stage
from registry.plans.sections import DECLARATION, differences, sections_of
from registry.reviews.models import Proposal, State
from registry.reviews.views import announce

#: Where each section is changed, if not in the plan's own editor.
_WRITTEN_ON = {
    1: "experiments:contract",
    2: "experiments:task-card",
    3: "tables:table",
    8: "folds:folds",
    11: "predictors:feature-sets",
}
_KNOWN_AT = {
    Stage.BEFORE_MODELS: "When this was sent, no run had been recorded and the final test had not been opened.",
    Stage.AFTER_RESULTS: "The development runs on record when this was sent. The final test had not been opened.",
}


@experiment_page()
def plan(request: PageRequest, experiment: Experiment) -> HttpResponse:
    following = NextPlan(experiment)
    if not following.previous:
        return redirect("plans:check", experiment.id)
    return _show(request, following.previous, drift=following.drift, waiting=open_proposal(experiment), in_force=True)


@experiment_page()
def version(request: PageRequest, experiment: Experiment, number: int) -> HttpResponse:
    return _show(request, get_object_or_404(experiment.plans, number=number))


def _show(request: PageRequest, plan: PlanVersion, **more: object) -> HttpResponse:
    context = {"plan": plan, "sections": documents.sections(plan), "approval": documents.approval(plan)}
    return render(request, "plans/plan.html", context | more | {"history": list(frozen_versions(request.experiment))})


@experiment_page(May.WRITE)
def edit(request: PageRequest, experiment: Experiment) -> HttpResponse:
    if not (task := experiment.contract().type):
        messages.info(request, "Say what kind of target you predict first: the plan's baseline and metrics follow it.")
        return redirect("experiments:contract", experiment.id)
    form = DraftForm(request.POST or None, current=current_draft(experiment), task=Task(task))
    if form.is_valid():
        with refusals_shown_on(form):
            if actions.save_draft(actor=request.user, experiment=experiment, **form.revision()).number:
                messages.success(request, "The draft is saved. It binds nobody until it is frozen.")
            return redirect("plans:check", experiment.id)
    versions = recent_changes(experiment.plan_drafts.all())
    context = {"form": form, "versions": versions, "is_frozen": experiment.plans.exists()}
    return render(request, "plans/edit.html", context)


@experiment_page()
def check(request: PageRequest, experiment: Experiment) -> HttpResponse:
    following, waiting, stage = NextPlan(experiment), open_proposal(experiment), stage_now(experiment)
    reasons = (waiting and waiting.content["amendment"]) or {"evidence_known": _KNOWN_AT.get(stage, "")}
    form = SubmitForm(request.POST or None, plan=following, initial=reasons)
    models = _candidates_form(request, following)
    if "change" in request.POST:
        return leave_to_change(request, models, _WRITTEN_ON)
    if form.is_valid() and not (models and models.errors):
        with refusals_shown_on(form):
            announce(request, _submit(request, form, models))
            return redirect(next_step(experiment))
    context = {
        "following": following,
        "models": models,
        "form": form,
        "sections": sections_of(following.parts)[:-1],
        "written_on": _WRITTEN_ON,
        "declaration": DECLARATION,
        "stage": stage.label,
        "waiting": waiting,
        "is_sent": waiting and waiting.state == State.PENDING and following.matches(waiting),
        "approves_at_once": experiment.self_review and request.may["manage"],
    }
    return render(request, "plans/check.html", context)


def _candidates_form(request: PageRequest, following: NextPlan) -> CandidatesForm | None:
    experiment = request.experiment
    if following.previous or following.blockers or not request.may["write"]:
        return None
    data = request.POST if "with_candidates" in request.POST else None
    return CandidatesForm(data, current=current_draft(experiment), task=Task(experiment.contract().type))


def _submit(request: PageRequest, form: SubmitForm, models: CandidatesForm | None) -> Proposal:
    """Models ticked on the page are saved first, provided that the rest of the plan is still as it was shown."""
    experiment, given = request.experiment, dict(form.cleaned_data)
    with locked(experiment):
        if models and models.is_bound and models.has_changed() and given["checksum"] == NextPlan(experiment).checksum:
            draft: dict[str, Any] = {"based_on": models.current.number, "changes": models.cleaned_data}
            actions.save_draft(actor=request.user, experiment=experiment, **draft)
            given["checksum"] = NextPlan(experiment).checksum
        return actions.submit_plan(actor=request.user, experiment=experiment, **given)


@experiment_page()
def compare(request: PageRequest, experiment: Experiment) -> HttpResponse:
    numbers = [str(number) for number in experiment.plans.values_list("number", flat=True)]
    if not numbers:
        return redirect("plans:plan", experiment.id)
    chosen = [request.GET.get("before", numbers[-2:][0]), request.GET.get("after", numbers[-1])]
    if not set(chosen) <= set(numbers):
        raise Http404
    before, after = (experiment.plans.get(number=number) for number in chosen)
    changes = differences(before.content["parts"], after.content["parts"])
    return render(request, "plans/compare.html", {"numbers": numbers, "old": before, "new": after, "changes": changes})


@experiment_page()
def markdown(request: PageRequest, experiment: Experiment, number: int) -> HttpResponse:
    return as_download(get_object_or_404(experiment.plans, number=number))


def as_download(plan: PlanVersion) -> HttpResponse:
    name = f"MODEL_EXPERIMENT_PLAN-{plan.number}.md"
    return download(documents.as_markdown(plan), name, "text/markdown; charset=utf-8")
