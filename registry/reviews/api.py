from typing import Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from registry.experiments.endpoints import Endpoint, ExperimentEndpoint
from registry.reviews import actions, serializers
from registry.reviews.models import Proposal, ProposalQuerySet
from registry.reviews.serializers import CommentSerializer, ProposalSerializer, ProposalSummarySerializer


class Inbox(Endpoint):
    def waiting(self) -> ProposalQuerySet:
        waiting = Proposal.objects.inbox_of(self.actor)
        return waiting.filter(experiment=self.confined_to) if self.confined_to else waiting

    @extend_schema(responses=ProposalSummarySerializer(many=True))
    def get(self, request: Request) -> Response:
        """List what waits for your review, and what was returned to you."""
        return self.listed(ProposalSummarySerializer, self.waiting().select_related("author"))

    @extend_schema(request=serializers.BatchSerializer, responses=serializers.BatchResultSerializer)
    def post(self, request: Request) -> Response:
        """Approve, return or reject several proposals."""
        given = self.parsed(serializers.BatchSerializer)
        chosen = {item["id"]: item["checksum"] for item in given.pop("proposals")}
        passed_over = actions.review_many(actor=self.actor, among=self.waiting(), checksums=chosen, **given)
        result = {"reviewed": len(chosen) - len(passed_over), "passed_over": passed_over}
        return self.shown(serializers.BatchResultSerializer, result)


class Proposals(ExperimentEndpoint):
    @extend_schema(parameters=[serializers.ProposalFilterSerializer], responses=ProposalSummarySerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the experiment's proposals, oldest first."""
        wanted = self.queried(serializers.ProposalFilterSerializer)
        return self.listed(
            ProposalSummarySerializer, self.experiment.proposals.filter(**wanted).select_related("author")
        )


class ProposalDetail(ExperimentEndpoint):
    @extend_schema(responses=ProposalSerializer)
    def get(self, request: Request, proposal_id: UUID) -> Response:
        """Read a proposal and its reviews."""
        return self.shown(ProposalSerializer, get_object_or_404(self.experiment.proposals, id=proposal_id))


class Reviews(ExperimentEndpoint):
    @extend_schema(request=serializers.ReviewSerializer, responses={201: serializers.ReviewSerializer})
    def post(self, request: Request, proposal_id: UUID) -> Response:
        """Approve, return or reject a proposal."""
        proposal = get_object_or_404(self.experiment.proposals, id=proposal_id)
        review = actions.review(actor=self.actor, proposal=proposal, **self.parsed(serializers.ReviewSerializer))
        return self.shown(serializers.ReviewSerializer, review, 201)


class Withdrawal(ExperimentEndpoint):
    @extend_schema(request=None, responses=ProposalSerializer)
    def post(self, request: Request, proposal_id: UUID) -> Response:
        """Withdraw a proposal of your own."""
        proposal = get_object_or_404(self.experiment.proposals, id=proposal_id)
        return self.shown(ProposalSerializer, actions.withdraw(actor=self.actor, proposal=proposal))


class Comments(ExperimentEndpoint):
    """The comments on whatever `subject` finds from the path."""

    def subject(self, **path: Any) -> str:
        raise NotImplementedError

    @extend_schema(responses=CommentSerializer(many=True))
    def get(self, request: Request, **path: Any) -> Response:
        """List the comments."""
        comments = self.experiment.comments.filter(subject=self.subject(**path))
        return self.listed(CommentSerializer, comments.select_related("author"))

    @extend_schema(request=CommentSerializer, responses={201: CommentSerializer})
    def post(self, request: Request, **path: Any) -> Response:
        """Add a comment."""
        subject, given = self.subject(**path), self.parsed(CommentSerializer)
        comment = actions.add_comment(actor=self.actor, experiment=self.experiment, subject=subject, **given)
        return self.shown(CommentSerializer, comment, 201)


class ProposalComments(Comments):
    def subject(self, **path: Any) -> str:
        return get_object_or_404(self.experiment.proposals, id=path["proposal_id"]).subject
