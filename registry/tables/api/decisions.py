"""Decisions on the table."""

from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from registry.experiments.endpoints import ExperimentEndpoint
from registry.reviews.serializers import ProposalSerializer
from registry.tables import decisions
from registry.tables.serializers import DecisionSerializer, DuplicatesSerializer, ProposeSerializer, ReviseSerializer


class Decisions(ExperimentEndpoint):
    @extend_schema(responses=DecisionSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the decisions that are in effect."""
        return self.listed(DecisionSerializer, self.experiment.decisions.select_related("review"))

    @extend_schema(request=ProposeSerializer, responses={201: ProposalSerializer})
    def post(self, request: Request) -> Response:
        """Propose a decision. It takes effect when it is approved."""
        proposal = decisions.propose(actor=self.actor, experiment=self.experiment, **self.parsed(ProposeSerializer))
        return self.shown(ProposalSerializer, proposal, 201)


class ProposedDecision(ExperimentEndpoint):
    @extend_schema(request=ReviseSerializer, responses=ProposalSerializer)
    def put(self, request: Request, proposal_id: UUID) -> Response:
        """Revise a decision that is still open."""
        proposal = get_object_or_404(self.experiment.proposals, id=proposal_id, kind=decisions.KIND)
        given = self.parsed(ReviseSerializer)
        revising = (proposal, given.pop("checksum"))
        return self.shown(
            ProposalSerializer,
            decisions.propose(actor=self.actor, experiment=self.experiment, revising=revising, **given),
        )


class Duplicates(ExperimentEndpoint):
    @extend_schema(request=DuplicatesSerializer, responses={201: ProposalSerializer})
    def post(self, request: Request) -> Response:
        """Propose how to settle repeated IDs."""
        proposal = decisions.settle_duplicates(
            actor=self.actor, experiment=self.experiment, **self.parsed(DuplicatesSerializer)
        )
        return self.shown(ProposalSerializer, proposal, 201)
