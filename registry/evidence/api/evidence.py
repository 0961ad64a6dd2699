from typing import Any
from uuid import UUID

from django.http import FileResponse, Http404, HttpResponse
from django.template.loader import render_to_string
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from registry.evidence import packages, serializers, sharing
from registry.evidence.models import Variant
from registry.evidence.registration import Registration
from registry.evidence.serializers import (
    LinkSerializer,
    NewLinkSerializer,
    PublicationSerializer,
    VariantSerializer,
    WithdrawalSerializer,
)
from registry.evidence.views.evidence import public_url
from registry.experiments.endpoints import ExperimentEndpoint, file_answer
from registry.experiments.pages import download
from registry.experiments.permissions import GRANTS, May, require


class Packages(ExperimentEndpoint):
    def variant(self, given: dict[str, Any]) -> str:
        fullest = Variant.FULL if May.READ_ROWS in GRANTS[self.role] else Variant.NO_ROWS
        variant = str(given.get("variant", fullest))
        require(self.role, packages.needed_for(variant))
        return variant

    @extend_schema(parameters=[VariantSerializer], responses=file_answer("application/zip"))
    def get(self, request: Request) -> FileResponse:
        """Download the evidence package that was last built."""
        return packages.as_download(packages.latest(self.experiment, self.variant(self.queried(VariantSerializer))))

    @extend_schema(request=VariantSerializer, responses={202: serializers.PackageAskedSerializer})
    def post(self, request: Request) -> Response:
        """Build the evidence package, unless the last one is up to date."""
        variant = self.variant(self.parsed(VariantSerializer))
        job = packages.request_package(actor=self.actor, experiment=self.experiment, variant=variant)
        return self.accepted(job, download=request.build_absolute_uri(f"{request.path}?variant={variant}"))


class Report(ExperimentEndpoint):
    @extend_schema(parameters=[serializers.ReportOptionsSerializer], responses=file_answer("text/html"))
    def get(self, request: Request) -> HttpResponse:
        """Download the printable report."""
        options = self.queried(serializers.ReportOptionsSerializer)
        page = render_to_string("evidence/report.html", {"registration": Registration.of(self.experiment, **options)})
        return download(page, "report.html", "text/html; charset=utf-8")


class Links(ExperimentEndpoint):
    needs = May.MANAGE

    @extend_schema(responses=LinkSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the links that open the registration."""
        return self.listed(LinkSerializer, self.experiment.links.all())

    @extend_schema(request=LinkSerializer, responses={201: NewLinkSerializer})
    def post(self, request: Request) -> Response:
        """Make a link to the registration."""
        link, secret = sharing.make_link(actor=self.actor, experiment=self.experiment, **self.parsed(LinkSerializer))
        return self.shown(NewLinkSerializer, vars(link) | {"url": public_url(request, secret)}, 201)


class LinkDetail(ExperimentEndpoint):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, link_id: UUID) -> Response:
        """Revoke a link."""
        sharing.revoke_link(actor=self.actor, experiment=self.experiment, link_id=link_id)
        return Response(status=204)


class PublicationDetail(ExperimentEndpoint):
    serializer_class = PublicationSerializer

    def get(self, request: Request) -> Response:
        """See from when the registration is public."""
        if not (publication := sharing.publication_of(self.experiment)):
            raise Http404
        more = {"is_public": publication.is_public, "url": public_url(request, publication.key)}
        return self.shown(PublicationSerializer, vars(publication) | more)

    def put(self, request: Request) -> Response:
        """Publish the registration, now or from a date. Once it is public, it cannot be hidden again."""
        sharing.publish(actor=self.actor, experiment=self.experiment, **self.parsed(PublicationSerializer))
        return self.get(request)

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        """Call off a publication whose date has not come."""
        sharing.call_off(actor=self.actor, experiment=self.experiment)
        return Response(status=204)


class WithdrawalDetail(ExperimentEndpoint):
    @extend_schema(responses=WithdrawalSerializer)
    def get(self, request: Request) -> Response:
        """Read the notice of withdrawal."""
        if not (withdrawal := sharing.withdrawal_of(self.experiment)):
            raise Http404
        return self.shown(WithdrawalSerializer, withdrawal)

    @extend_schema(request=WithdrawalSerializer, responses={201: WithdrawalSerializer})
    def post(self, request: Request) -> Response:
        """Withdraw the registration for good, leaving a dated notice."""
        withdrawal = sharing.withdraw(actor=self.actor, experiment=self.experiment, **self.parsed(WithdrawalSerializer))
        return self.shown(WithdrawalSerializer, withdrawal, 201)
