"""Uploads, and the layout that makes them one table."""

from typing import Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from registry.experiments.endpoints import AcceptedSerializer, ExperimentEndpoint
from registry.tables import serializers, sources, versions
from registry.tables.models import Purpose, Source
from registry.tables.serializers import READ_SETTINGS, LayoutSerializer, SourceSerializer, UploadedSerializer


class SourceEndpoint(ExperimentEndpoint):
    def started(self, source: Source) -> Response:
        return self.accepted(sources.job_of(source), id=source.id, sha256=source.sha256)


class Datasets(SourceEndpoint):
    @extend_schema(responses=SourceSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the uploaded files."""
        return self.listed(SourceSerializer, self.experiment.sources.select_related("uploader"))

    @extend_schema(request={"multipart/form-data": serializers.UploadSerializer}, responses={202: UploadedSerializer})
    def post(self, request: Request) -> Response:
        """Upload a file. The job ends when the table that it makes has been audited."""
        given = self.parsed(serializers.UploadSerializer)
        file, purpose = given.pop("file"), given.pop("purpose")
        return self.started(
            sources.upload(actor=self.actor, experiment=self.experiment, file=file, purpose=purpose, **_split(given))
        )


class Dataset(SourceEndpoint):
    @extend_schema(responses=SourceSerializer)
    def get(self, request: Request, source_id: UUID) -> Response:
        """Read about an uploaded file. The file itself is never served."""
        return self.shown(SourceSerializer, get_object_or_404(self.experiment.sources, id=source_id))

    @extend_schema(request=serializers.UseSerializer, responses={202: UploadedSerializer})
    def put(self, request: Request, source_id: UUID) -> Response:
        """Try a file again, with other read settings, roles or keys, and no second upload."""
        source = get_object_or_404(self.experiment.sources, id=source_id)
        return self.started(
            sources.read_again(actor=self.actor, source=source, **_split(self.parsed(serializers.UseSerializer)))
        )


class DatasetJoin(ExperimentEndpoint):
    @extend_schema(responses={202: AcceptedSerializer})
    def delete(self, request: Request, source_id: UUID) -> Response:
        """Take a joined file's columns out of the table."""
        source = get_object_or_404(self.experiment.sources, id=source_id, purpose=Purpose.LOOKUP)
        return self.accepted(
            sources.request_change(actor=self.actor, experiment=self.experiment, wanted={"remove": str(source.id)})
        )


class TableLayout(ExperimentEndpoint):
    @extend_schema(responses=LayoutSerializer)
    def get(self, request: Request) -> Response:
        """Read the columns' roles, and how the target is derived."""
        layout = versions.current_layout(self.experiment)
        shown = {"roles": layout.role_names, "new_target": layout.adds_target, "derivation": layout.derivation_rule}
        return Response({"version": self.experiment.setups.count(), **shown})

    @extend_schema(request=LayoutSerializer, responses={202: AcceptedSerializer})
    def patch(self, request: Request) -> Response:
        """Replace the roles or the derivation. If that needs review, the job's result names the proposal."""
        wanted = self.parsed(LayoutSerializer)
        based_on = wanted.pop("version", None)
        return self.accepted(
            sources.request_change(actor=self.actor, experiment=self.experiment, wanted=wanted, based_on=based_on)
        )


def _split(given: dict[str, Any]) -> dict[str, Any]:
    settings = {name: given.pop(name) for name in READ_SETTINGS if name in given}
    return {"settings": settings, "wanted": {name: value for name, value in given.items() if value}}
