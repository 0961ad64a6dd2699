from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from audit import actions, presenting, profiles, status
from audit.exports import findings_csv
from audit.models import Finding
from audit.serializers import AcceptanceSerializer, ColumnSerializer, ReportSerializer
from registry.core.roles import HeaderIndex
from registry.experiments.endpoints import AcceptedSerializer, ExperimentEndpoint, file_answer
from registry.experiments.pages import download
from registry.experiments.permissions import GRANTS, May
from registry.experiments.refusals import Blocked
from registry.reviews.serializers import ProposalSerializer
from registry.tables.versions import require_table


class LatestAudit(ExperimentEndpoint):
    @extend_schema(responses=ReportSerializer)
    def get(self, request: Request) -> Response:
        """Read the latest audit."""
        if not (audit := status.latest_audit(self.experiment)):
            raise NotFound("No table has been audited yet.")
        report = presenting.report_json(audit, with_cells=May.READ_ROWS in GRANTS[self.role])
        return Response(report | {"current": audit == status.current_audit(self.experiment)})

    @extend_schema(request=None, responses={202: AcceptedSerializer})
    def post(self, request: Request) -> Response:
        """Audit again, after a failed job or a crashed check."""
        return self.accepted(actions.audit_again(actor=self.actor, experiment=self.experiment))


class Acceptances(ExperimentEndpoint):
    @extend_schema(request=AcceptanceSerializer, responses={201: ProposalSerializer})
    def post(self, request: Request, audit_number: int, number: int) -> Response:
        """Propose to accept a warning."""
        finding = get_object_or_404(
            Finding, audit__experiment=self.experiment, audit__number=audit_number, number=number
        )
        proposal = actions.propose_acceptance(actor=self.actor, finding=finding, **self.parsed(AcceptanceSerializer))
        return self.shown(ProposalSerializer, proposal, 201)


class History(ExperimentEndpoint):
    @extend_schema(responses=file_answer("text/csv"))
    def get(self, request: Request) -> HttpResponse:
        """Download every finding ever raised, with what became of it."""
        return download(findings_csv(self.experiment), "modelling_data_audit.csv")


class Profile(ExperimentEndpoint):
    needs = May.READ_ROWS

    @extend_schema(parameters=[ColumnSerializer], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        """Describe one column on the development rows."""
        version, name = require_table(self.experiment), self.queried(ColumnSerializer)["column"]
        if not (found := profiles.profile(version, HeaderIndex(version.headers).require(name, "column"))):
            raise Blocked("There are no development rows yet. Reserve the final test first.")
        return Response(found)
