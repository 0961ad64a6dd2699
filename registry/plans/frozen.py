"""The plan in force, and how far the work has come since."""

from django.db.models import QuerySet

from registry.experiments.models import Experiment
from registry.ledger.chain import entries
from registry.plans.models import PlanVersion, Stage
from registry.seal.models import State


def latest_plan(experiment: Experiment) -> PlanVersion | None:
    return experiment.plans.last()


def stage_now(experiment: Experiment) -> Stage:
    if experiment.rounds.filter(state__in=[State.OPENED, State.SCORED, State.SPENT]).exists():
        return Stage.AFTER_TEST
    if entries(experiment.id).filter(kind="run.recorded").exists():
        return Stage.AFTER_RESULTS
    return Stage.BEFORE_MODELS


def frozen_versions(experiment: Experiment) -> QuerySet[PlanVersion]:
    """Oldest first, with what a list of them shows and without their long texts."""
    return experiment.plans.select_related("review__reviewer").defer("content", "markdown", "anonymous_markdown")
