from typing import Any

from django.urls import reverse

from registry.plans import actions, gate
from registry.plans.documents import AMENDMENT_QUESTIONS
from registry.plans.frozen import stage_now
from registry.plans.models import PlanVersion
from registry.plans.sections import differences, sections_of
from registry.reviews.kinds import Kind
from registry.reviews.models import Proposal, Review


class Plan(Kind):
    name = gate.KIND
    label = "Plan"
    template = "plans/proposal.html"

    def apply(self, review: Review) -> None:
        actions.freeze(review)

    def context(self, proposal: Proposal, may: dict[str, bool]) -> dict[str, Any]:
        content, experiment = proposal.content, proposal.experiment
        previous = experiment.plans.filter(number=content["version"] - 1).first()
        frozen = PlanVersion.objects.filter(review__proposal=proposal).first()
        today = gate.NextPlan(experiment)
        is_void = proposal.is_open and not today.matches(proposal)
        return {
            "content": content,
            "sections": sections_of(content["parts"])[:-1],
            "changes": previous and differences(previous.content["parts"], content["parts"]),
            "reasons": previous
            and [(label, content["amendment"][name]) for name, label in AMENDMENT_QUESTIONS.items()],
            "stage": frozen.get_stage_display() if frozen else proposal.is_open and stage_now(experiment).label,
            "void": is_void and actions.VOID,
            "blockers": today.blockers if proposal.is_open and not is_void else [],
        }

    def options(self, proposal: Proposal) -> dict[str, str]:
        offered = {}
        if proposal.content["prose_only"]:
            offered[actions.EDITORIAL] = "Editorial: only the wording changes, and not what the plan means"
        if proposal.content["opened_rounds"]:
            offered[actions.SPEND] = "Spend the final test: I understand that this cannot be undone"
        return offered

    def warning(self, proposal: Proposal) -> str:
        return gate.spending_warning(proposal.content["opened_rounds"], prose_only=proposal.content["prose_only"])

    def revise_url(self, proposal: Proposal) -> str:
        return reverse("plans:check", args=[proposal.experiment_id])
