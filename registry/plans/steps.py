from django.urls import reverse

from registry.experiments.models import Experiment
from registry.experiments.steps import Blocker, Move, Step
from registry.plans.gate import NextPlan, open_proposal
from registry.reviews.models import Proposal, State
from registry.seal.rounds import current_round


def plan_step(experiment: Experiment) -> Step:
    following = NextPlan(experiment)
    return Step(
        title="Freeze the plan",
        url=reverse("plans:plan", args=[experiment.id]),
        summary=_summary(following),
        blockers=_blockers(following, open_proposal(experiment)),
    )


def _summary(following: NextPlan) -> str:
    if not (plan := following.previous):
        return "A draft is saved." if following.experiment.plan_drafts.exists() else ""
    drifted = " Later edits are drafts, and count for nothing until an amendment." if following.drift else ""
    return f"Version {plan.number} is in force.{drifted}"


def _blockers(following: NextPlan, waiting: Proposal | None) -> list[Blocker]:
    check = reverse("plans:check", args=[following.experiment.id])
    if waiting and waiting.state == State.RETURNED:
        return [Blocker("The plan was returned for changes.", waiting.get_absolute_url())]
    if waiting and following.matches(waiting):
        return [Blocker("The plan is waiting for approval.", waiting.get_absolute_url(), Move.REVIEWER)]
    if waiting:
        return [Blocker("The plan changed after it was sent for approval. Check it and send it again.", check)]
    if not following.previous:
        return [Blocker("Check the proposed plan, change what you like, and have it frozen.", check)]
    if (round := current_round(following.experiment)) != following.previous.round:
        return [Blocker(f"Amend the plan so that it covers the final test of round {round.number}.", check)]
    return []
