"""A shared registration. Its key is all that a caller needs."""

from django.http import FileResponse
from drf_spectacular.utils import extend_schema
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from registry.evidence import packages, serializers
from registry.evidence.registration import Registration
from registry.evidence.sharing import find_visit
from registry.experiments.endpoints import Endpoint, file_answer
from registry.jobs.models import Job


class PublicEndpoint(Endpoint):
    authentication_classes = ()
    permission_classes = (AllowAny,)


class Shared(PublicEndpoint):
    @extend_schema(responses=serializers.RegistrationSerializer)
    def get(self, request: Request, key: str) -> Response:
        """Read a registration that is public, or shared by this link."""
        visit = find_visit(key)
        registration = Registration.of(visit.experiment, anonymous=visit.anonymous)
        shape = (
            serializers.RegistrationNoticeSerializer if registration.withdrawal else serializers.RegistrationSerializer
        )
        return self.shown(shape, registration)


class SharedPackage(PublicEndpoint):
    @extend_schema(responses=file_answer("application/zip"))
    def get(self, request: Request, key: str) -> FileResponse:
        """Download the shared registration's package, if an up-to-date one has been built."""
        visit = find_visit(key)
        visit.require_standing()
        return packages.as_download(packages.for_visitors(visit.experiment, visit.variant))

    @extend_schema(request=None, responses={202: serializers.SharedPackageSerializer})
    def post(self, request: Request, key: str) -> Response:
        """Build the shared registration's package, unless the last one is up to date."""
        visit = find_visit(key)
        visit.require_standing()
        job = packages.request_package(actor=None, experiment=visit.experiment, variant=visit.variant)
        return self.shown(serializers.SharedPackageSerializer, {"ready": job.state == Job.State.DONE}, 202)
