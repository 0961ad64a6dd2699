from typing import Any

from django.urls import reverse

from registry.core.scoring import METRICS
from registry.release.requesting import record_approval
from registry.release.standing import Standing
from registry.reviews.kinds import Kind
from registry.reviews.models import Proposal, Review


class ReleaseRequest(Kind):
    name = "release"
    label = "Release request"
    template = "release/proposal.html"
    form_page = "release:request"

    def apply(self, review: Review) -> None:
        record_approval(review)

    def context(self, proposal: Proposal, may: dict[str, bool]) -> dict[str, Any]:
        asked, experiment = proposal.content, proposal.experiment
        plan = experiment.plans.get(number=asked["bound_to"]["plan_version"])
        run = experiment.runs.filter(number=asked["workflow"].get("run") or 0).first()
        return {
            "asked": asked,
            "standing": Standing(experiment),
            "choices": plan.choices,
            "metric": METRICS[plan.choices["metric"]],
            "is_constant": run and run.result.summary["constant"],
            "score": run and run.result.headline.get(plan.choices["metric"]),
        }

    def revise_url(self, proposal: Proposal) -> str:
        return reverse(self.form_page, args=[proposal.experiment_id])


class LabelsRequest(ReleaseRequest):
    name = "labels"
    label = "Request for the labels"
    form_page = "release:request-labels"

    def warning(self, proposal: Proposal) -> str:
        return "Once the requester takes the labels, the test is spent: its rows become development data for good."
