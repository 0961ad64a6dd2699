from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from predictors.serializers import ServingAcceptedSerializer, ServingCheckSerializer, ServingUploadSerializer
from predictors.serving.actions import check_serving
from registry.experiments.endpoints import ExperimentEndpoint
from registry.experiments.permissions import May


class ServingChecks(ExperimentEndpoint):
    needs = May.READ_ROWS
    parser_classes = [MultiPartParser]

    @extend_schema(responses=ServingCheckSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the serving checks, newest first."""
        return self.listed(ServingCheckSerializer, self.experiment.serving_checks.select_related("author"))

    @extend_schema(request=ServingUploadSerializer, responses={202: ServingAcceptedSerializer})
    def post(self, request: Request) -> Response:
        """Compare a table of inputs from live use with the frozen feature set."""
        check, job = check_serving(actor=self.actor, experiment=self.experiment, **self.parsed(ServingUploadSerializer))
        return self.accepted(job, id=check.pk)


class ServingCheckDetail(ExperimentEndpoint):
    needs = May.READ_ROWS

    @extend_schema(responses=ServingCheckSerializer)
    def get(self, request: Request, check_id: int) -> Response:
        """Read what a serving check found."""
        return self.shown(ServingCheckSerializer, get_object_or_404(self.experiment.serving_checks, id=check_id))
