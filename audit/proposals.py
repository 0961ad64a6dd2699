from typing import Any

from django.urls import reverse

from audit import actions, presenting
from audit.models import Finding
from registry.reviews.kinds import Kind
from registry.reviews.models import Proposal, Review


class WarningAcceptance(Kind):
    name = actions.ACCEPTANCE
    label = "Acceptance of a warning"
    template = "audit/proposal.html"

    def apply(self, review: Review) -> None:
        actions.record_acceptance(review)

    def context(self, proposal: Proposal, may: dict[str, bool]) -> dict[str, Any]:
        where = {"audit__number": proposal.details["audit"], "number": proposal.details["finding"]}
        finding = Finding.objects.get(audit__experiment=proposal.experiment, **where)
        return {"finding": finding, **presenting.evidence(finding, may)}

    def revise_url(self, proposal: Proposal) -> str:
        return reverse(
            "audit:finding", args=[proposal.experiment_id, proposal.details["audit"], proposal.details["finding"]]
        )
