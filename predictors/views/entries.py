"""One predictor: its form, its history and its comments."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from predictors import actions
from predictors.forms import EntryForm
from predictors.grid import TONES
from predictors.matching import Suggester
from predictors.models import Entry
from predictors.register import Register, standing_register
from predictors.views.register import announce
from predictors.wording import causal_hint, sentence
from predictors.writing import Saved
from registry.experiments.models import Experiment
from registry.experiments.pages import PageRequest, experiment_page, refusals_shown_on
from registry.experiments.permissions import May
from registry.experiments.versions import LONGEST_PROSE, recent_changes
from registry.reviews.views import post_comment


@experiment_page(May.WRITE)
def new(request: PageRequest, experiment: Experiment) -> HttpResponse:
    form = EntryForm(request.POST or None, current=Entry())
    if form.is_valid():
        with refusals_shown_on(form):
            added = actions.add_predictor(actor=request.user, experiment=experiment, changes=form.revision()["changes"])
            announce(request, Saved([added]))
            return redirect("predictors:new" if "next" in request.POST else "predictors:register", experiment.id)
    return _page(request, standing_register(experiment), form, {})


@experiment_page()
def entry(request: PageRequest, experiment: Experiment, predictor_id: int) -> HttpResponse:
    register = standing_register(experiment)
    current = register.entry(predictor_id)
    following = next((entry for entry in register.entries if entry.subject_id > predictor_id), None)
    form = EntryForm(request.POST or None, current=current)
    if form.is_valid():
        with refusals_shown_on(form):
            by: dict[str, Any] = {"actor": request.user, "experiment": experiment}
            announce(request, actions.save_predictor(**by, predictor_id=predictor_id, **form.revision()))
            if following and "next" in request.POST:
                return redirect(following)
            return redirect("predictors:register", experiment.id)
    return _page(request, register, form, _record_of(register, current) | {"following": following})


def _record_of(register: Register, current: Entry) -> dict[str, Any]:
    context = {
        "entry": current,
        "extras": list(current.extras.items()),
        "tone": TONES.get(current.eligibility_status, ""),
        "column": register.columns.find(register.column_of(current.predictor)),
        "sets": [chosen for chosen in register.sets if current.predictor in chosen.predictors],
        "versions": recent_changes(current.subject.entries.all()),
        "comments": register.experiment.comments.filter(subject=current.subject.topic).select_related("author"),
    }
    if register.lacks_column(current.predictor):
        free = register.free_columns(besides=map(register.column_of, register.contents))
        context["suggestion"] = Suggester(free)(current.predictor)
    return context


def _page(request: PageRequest, register: Register, form: EntryForm, more: dict[str, Any]) -> HttpResponse:
    context = {"form": form, "register": register} | _read_back(register.experiment, request.POST or form.initial)
    return render(request, "predictors/entry.html", context | more)


@experiment_page()
@require_POST
def read_back(request: PageRequest, experiment: Experiment) -> HttpResponse:
    """The sentence and hint for a form as it is being typed. Nothing is saved."""
    return render(request, "predictors/read_back.html", _read_back(experiment, request.POST))


def _read_back(experiment: Experiment, content: Any) -> dict[str, str]:
    hint = causal_hint(content.get("scientific_rationale", "")[:LONGEST_PROSE])
    return {"sentence": sentence(content, experiment.contract().name), "causal_hint": hint}


@experiment_page(May.COMMENT)
@require_POST
def comment(request: PageRequest, experiment: Experiment, predictor_id: int) -> HttpResponse:
    predictor = get_object_or_404(experiment.predictors, id=predictor_id)
    return post_comment(request, predictor.topic, then=predictor.entries.latest().get_absolute_url())
