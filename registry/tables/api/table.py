"""The table's versions and rows."""

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from registry.experiments.endpoints import ExperimentEndpoint, file_answer
from registry.experiments.permissions import May
from registry.tables import exports, lineage, selections, versions
from registry.tables.serializers import DownloadSerializer, LineageSerializer, VersionSerializer


class Table(ExperimentEndpoint):
    needs = May.READ_ROWS

    @extend_schema(parameters=[DownloadSerializer], responses=file_answer(*exports.CONTENT_TYPES.values()))
    def get(self, request: Request) -> HttpResponseBase:
        """Download the included development rows, of the latest version unless another is named."""
        given = self.queried(DownloadSerializer)
        if "version" in given:
            version = get_object_or_404(self.experiment.table_versions, number=given["version"])
        else:
            version = versions.require_table(self.experiment)
        response = exports.development_file(version, given["format"], given["offset"], given.get("limit"))
        response["Foldlock-Table-Version"] = version.number
        return response


class Versions(ExperimentEndpoint):
    @extend_schema(responses=VersionSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the table's versions, newest first, each with its reconciliation."""
        return self.listed(VersionSerializer, self.experiment.table_versions.order_by("-number"))


class Row(ExperimentEndpoint):
    needs = May.READ_ROWS

    @extend_schema(responses=LineageSerializer)
    def get(self, request: Request, key: int) -> Response:
        """Read one row, where it came from, and every decision on it."""
        return self.shown(LineageSerializer, lineage.trace(versions.require_table(self.experiment), key))


class SelectedRows(ExperimentEndpoint):
    needs = May.READ_ROWS

    @extend_schema(responses=file_answer("text/csv"))
    def get(self, request: Request, selection: str) -> HttpResponseBase:
        """Download all the rows of a finding or decision. On sealed rows only the open columns are filled."""
        return exports.picked_file(versions.require_table(self.experiment), selections.from_token(selection), "rows")
