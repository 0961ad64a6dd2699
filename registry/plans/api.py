from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from registry.experiments.endpoints import ExperimentEndpoint, file_answer
from registry.plans import actions, serializers
from registry.plans.drafts import current_draft
from registry.plans.frozen import frozen_versions, stage_now
from registry.plans.gate import NextPlan, open_proposal
from registry.plans.sections import differences, sections_of
from registry.plans.serializers import PlanDraftSerializer, PlanVersionSerializer, PlanVersionSummarySerializer
from registry.plans.views import as_download
from registry.reviews.serializers import ProposalSerializer


class Plan(ExperimentEndpoint):
    @extend_schema(responses=serializers.PlanStateSerializer)
    def get(self, request: Request) -> Response:
        """See which version is in force, what has drifted from it, and what blocks the next freeze."""
        following, waiting = NextPlan(self.experiment), open_proposal(self.experiment)
        state = {name: getattr(following, name) for name in ("drift", "blockers", "prose_only", "warning", "checksum")}
        state |= {
            "version": following.previous and following.previous.number,
            "proposal": waiting and waiting.id,
            "stage": stage_now(self.experiment),
            "sections": sections_of(following.parts)[:-1],
        }
        return self.shown(serializers.PlanStateSerializer, state)


class Draft(ExperimentEndpoint):
    serializer_class = PlanDraftSerializer

    def get(self, request: Request) -> Response:
        """Read the plan's draft. Until one is saved this is Foldlock's proposal, as version 0."""
        return self.shown(PlanDraftSerializer, current_draft(self.experiment))

    def patch(self, request: Request) -> Response:
        """Save the next draft."""
        changes = self.parsed(PlanDraftSerializer, partial=True)
        based_on = changes.pop("number", None)
        saved = actions.save_draft(actor=self.actor, experiment=self.experiment, based_on=based_on, changes=changes)
        return self.shown(PlanDraftSerializer, saved)


class Drafts(ExperimentEndpoint):
    @extend_schema(responses=PlanDraftSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List every saved draft, newest first."""
        return self.listed(PlanDraftSerializer, self.experiment.plan_drafts.all())


class Submission(ExperimentEndpoint):
    @extend_schema(request=serializers.PlanSubmissionSerializer, responses={201: ProposalSerializer})
    def post(self, request: Request) -> Response:
        """Send the plan for approval or, once one is frozen, an amendment. Sending it makes the plan's declaration."""
        given = self.parsed(serializers.PlanSubmissionSerializer)
        proposal = actions.submit_plan(actor=self.actor, experiment=self.experiment, **given)
        return self.shown(ProposalSerializer, proposal, 201)


class Versions(ExperimentEndpoint):
    @extend_schema(responses=PlanVersionSummarySerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the frozen versions, oldest first."""
        return self.listed(PlanVersionSummarySerializer, frozen_versions(self.experiment))


class VersionDetail(ExperimentEndpoint):
    @extend_schema(responses=PlanVersionSerializer)
    def get(self, request: Request, number: int) -> Response:
        """Read a frozen version."""
        return self.shown(PlanVersionSerializer, get_object_or_404(self.experiment.plans, number=number))


class Markdown(ExperimentEndpoint):
    @extend_schema(responses=file_answer("text/markdown"))
    def get(self, request: Request, number: int) -> HttpResponse:
        """Download a frozen version as Markdown."""
        return as_download(get_object_or_404(self.experiment.plans, number=number))


class Comparison(ExperimentEndpoint):
    @extend_schema(parameters=[serializers.PlanPairSerializer], responses=serializers.PlanComparisonSerializer)
    def get(self, request: Request) -> Response:
        """Compare any two frozen versions, field by field."""
        pair = self.queried(serializers.PlanPairSerializer)
        before, after = (get_object_or_404(self.experiment.plans, number=pair[side]) for side in ("before", "after"))
        changes = differences(before.content["parts"], after.content["parts"])
        return self.shown(serializers.PlanComparisonSerializer, pair | {"changes": changes})
