from django.urls import reverse

from registry.experiments.models import Experiment
from registry.experiments.steps import Blocker, Step
from registry.folds.registries import latest_registry, why_outdated
from registry.seal.models import State
from registry.seal.rounds import current_round
from registry.tables.versions import latest_version


def reserve_step(experiment: Experiment) -> Step:
    title, round = "Reserve the final test", current_round(experiment)
    if not round.is_arranged:
        url = reverse("folds:reserve", args=[experiment.id])
        needs = "" if experiment.table_versions.exists() else "a table"
        return Step(title=title, url=url, blockers=[Blocker("No final test is reserved yet.", url)], needs=needs)
    if round.state == State.UNRESERVED:
        summary = "It will be collected later."
    else:
        count = sum(round.placements.values_list("test", flat=True))
        summary = f"{count:,} rows were reserved in round {round.number}, and are {round.state}."
    return Step(title=title, url=reverse("folds:folds", args=[experiment.id]), summary=summary)


def folds_step(experiment: Experiment) -> Step:
    title, design = "Save folds", reverse("folds:design", args=[experiment.id])
    registry, version = latest_registry(experiment), latest_version(experiment)
    if not (registry and version):
        needs = "" if current_round(experiment).is_arranged else "a final test"
        return Step(title=title, url=design, blockers=[Blocker("No folds are saved yet.", design)], needs=needs)
    outdated = why_outdated(registry, version)
    blockers = [Blocker(f"{outdated} Save the folds again.", design)] if outdated else []
    url = reverse("folds:folds", args=[experiment.id])
    return Step(title=title, url=url, summary=f"{registry.description}.", blockers=blockers)
