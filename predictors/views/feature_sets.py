from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from predictors import actions
from predictors.forms import FeatureSetForm
from predictors.models import FeatureSet
from predictors.register import Register, standing_register
from predictors.wording import advice
from registry.experiments.models import Experiment
from registry.experiments.pages import PageRequest, experiment_page, next_step, refusals_shown_on
from registry.experiments.permissions import May
from registry.experiments.versions import recent_changes


@experiment_page()
def feature_sets(request: PageRequest, experiment: Experiment) -> HttpResponse:
    register = standing_register(experiment)
    if request.may["write"] and register.usable and not register.sets:
        return redirect("predictors:new-feature-set", experiment.id)
    sets = [(chosen, _members(register, chosen)) for chosen in register.sets]
    return render(
        request, "predictors/feature_sets.html", {"register": register, "sets": sets, "advice": advice(register)}
    )


def _members(register: Register, chosen: FeatureSet) -> list[tuple[str, str]]:
    """Each member's name, and what is wrong with it, if anything."""
    return [
        (name, register.why_unusable(name) or ("not in the table" if register.lacks_column(name) else ""))
        for name in chosen.predictors
    ]


@experiment_page()
def feature_set(request: PageRequest, experiment: Experiment, name: str = "") -> HttpResponse:
    register = standing_register(experiment)
    current = register.feature_set(name) if name else FeatureSet(name="" if register.primary else actions.PRIMARY_NAME)
    form = FeatureSetForm(request.POST or None, current=current)
    if name:
        del form.fields["name"]
    if current.primary or not register.primary:
        del form.fields["primary"]
    if form.is_valid():
        with refusals_shown_on(form):
            return _save(request, form, current, first=not register.sets)
    context = {
        "form": form,
        "name": name,
        "register": register,
        "candidates": [
            (entry.predictor, entry.family, entry.scientific_rationale, register.lacks_column(entry.predictor))
            for entry in register.usable
        ],
        "ticked": set(_ticked(request) if request.POST else current.predictors),
        "versions": recent_changes(experiment.feature_sets.filter(name=name)),
    }
    return render(request, "predictors/feature_set.html", context)


def _ticked(request: PageRequest) -> list[str]:
    """Predictors that the table lacks have boxes of their own, which “tick all” leaves alone."""
    return [*request.POST.getlist("predictors"), *request.POST.getlist("absent_predictors")]


def _save(request: PageRequest, form: FeatureSetForm, current: FeatureSet, *, first: bool) -> HttpResponse:
    revision, ticked = form.revision(), _ticked(request)
    # Those that stay keep their order, which is the order of the model's inputs.
    places = {name: place for place, name in enumerate(current.predictors)}
    revision["changes"]["predictors"] = sorted(ticked, key=lambda name: places.get(name, len(places)))
    name = revision["changes"].pop("name", current.name)
    saved = actions.save_feature_set(actor=request.user, experiment=request.experiment, name=name, **revision)
    messages.success(request, f"Saved the feature set “{saved}”.")
    if first:
        return redirect(next_step(request.experiment))
    return redirect("predictors:feature-sets", request.experiment.id)


@experiment_page(May.WRITE)
@require_POST
def remove(request: PageRequest, experiment: Experiment, name: str) -> HttpResponse:
    actions.remove_feature_set(actor=request.user, experiment=experiment, name=name)
    messages.success(request, f"Removed the feature set “{name}”.")
    return redirect("predictors:feature-sets", experiment.id)
