from django.urls import reverse

from predictors.register import Register, standing_register
from registry.core.phrases import counted
from registry.experiments.models import Experiment
from registry.experiments.steps import Blocker, Step


def predictors_step(experiment: Experiment) -> Step:
    register = standing_register(experiment)
    url = reverse("predictors:register", args=[experiment.id])
    return Step(title="Choose the predictors", url=url, summary=_summary(register), blockers=_blockers(register, url))


def _summary(register: Register) -> str:
    if not (count := len(register.entries)):
        return ""
    chosen = f", {len(register.primary.predictors):,} in the primary feature set" if register.primary else ""
    return f"{counted(count, 'predictor')} registered{chosen}."


def _blockers(register: Register, register_url: str) -> list[Blocker]:
    url = reverse("predictors:feature-sets", args=[register.experiment.id])
    if not register.primary:
        first = reverse("predictors:start", args=[register.experiment.id]) if register.table else register_url
        return [Blocker("There is no primary feature set yet.", url if register.usable else first)]
    return [
        Blocker(f"The feature set “{chosen}” holds “{barred[0]}”, but {register.why_unusable(barred[0])}.", url)
        for chosen in register.sets
        if (barred := list(filter(register.why_unusable, chosen.predictors)))
    ]
