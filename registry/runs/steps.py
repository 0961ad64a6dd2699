from django.urls import reverse

from registry.core.phrases import counted
from registry.experiments.models import Experiment
from registry.experiments.steps import Blocker, Move, Step
from registry.plans.frozen import latest_plan
from registry.runs import listing, standing


def runs_step(experiment: Experiment) -> Step:
    """Advice only: nothing that comes later waits for it."""
    url, plan = reverse("runs:runs", args=[experiment.id]), latest_plan(experiment)
    done = list(experiment.runs.filter(result__isnull=False).values_list("result__departures", flat=True))
    if listing.job_in_hand(experiment):
        blockers = [Blocker("A run is being fitted.", url, Move.FOLDLOCK)]
    else:
        blockers = [] if plan and done else [Blocker("Run the baseline and the plan's candidates.", url)]
    budget = standing.budget(experiment, plan)
    summary = f"{counted(len(done), 'run')}, {sum(map(bool, done)):,} exploratory."
    spent = f" {budget.used:,} of the budget of {budget.allowed:,} used." if plan else ""
    needs = "" if plan or done else "a frozen plan"
    return Step(
        title="Develop models", url=url, summary=summary + spent if done else "", blockers=blockers, needs=needs
    )
