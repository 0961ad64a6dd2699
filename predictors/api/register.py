from functools import cached_property
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from predictors import actions, exports, grid, imports, serializers
from predictors.importing import read_sheet
from predictors.importing.reading import check_size
from predictors.register import Register
from predictors.serializers import PredictorSerializer, SavedPredictorsSerializer
from predictors.views.register import exported
from predictors.wording import advice
from registry.core.reading.tables import DEFAULTS
from registry.experiments.endpoints import ExperimentEndpoint, file_answer
from registry.experiments.permissions import May
from registry.experiments.versions import with_differences
from registry.reviews.api import Comments
from registry.seal.files import on_disk


class RegisterEndpoint(ExperimentEndpoint):
    @cached_property
    def register(self) -> Register:
        """A handler that writes reads it only afterwards."""
        return Register(self.experiment)

    @property
    def by(self) -> dict[str, Any]:
        return {"actor": self.actor, "experiment": self.experiment}


class PredictorEndpoint(RegisterEndpoint):
    def get_serializer_context(self) -> dict[str, Any]:
        return {"register": self.register, "target": self.experiment.contract().name}


class Summary(RegisterEndpoint):
    @extend_schema(responses=serializers.RegisterSerializer)
    def get(self, request: Request) -> Response:
        """Read the register's revision, checksum and families, and any advice on it."""
        summary = {name: getattr(self.register, name) for name in ("revision", "checksum", "families")}
        return self.shown(serializers.RegisterSerializer, summary | {"advice": advice(self.register)})


class Predictors(PredictorEndpoint):
    @extend_schema(parameters=[serializers.PredictorFilterSerializer], responses=PredictorSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the predictors, in the order of entry."""
        wanted = self.queried(serializers.PredictorFilterSerializer)
        return self.listed(PredictorSerializer, grid.matching(self.register, wanted))

    @extend_schema(request=PredictorSerializer, responses={201: PredictorSerializer})
    def post(self, request: Request) -> Response:
        """Register a predictor."""
        changes = self.parsed(PredictorSerializer)
        changes.pop("number", None)
        return self.shown(PredictorSerializer, actions.add_predictor(**self.by, changes=changes), 201)


class PredictorDetail(PredictorEndpoint):
    @extend_schema(responses=PredictorSerializer)
    def get(self, request: Request, predictor_id: int) -> Response:
        """Read a predictor."""
        return self.shown(PredictorSerializer, self.register.entry(predictor_id))

    @extend_schema(request=PredictorSerializer, responses=serializers.SavedPredictorSerializer)
    def patch(self, request: Request, predictor_id: int) -> Response:
        """Save the next version of a predictor. If that bars it, it is blocked and leaves every feature set."""
        changes = self.parsed(PredictorSerializer, partial=True)
        based_on = changes.pop("number", None)
        saved = actions.save_predictor(**self.by, predictor_id=predictor_id, based_on=based_on, changes=changes)
        shown = self.shown(PredictorSerializer, self.register.entry(predictor_id)).data
        return Response(shown | {"consequences": saved.consequences})


class PredictorVersions(RegisterEndpoint):
    @extend_schema(responses=serializers.PredictorVersionSerializer(many=True))
    def get(self, request: Request, predictor_id: int) -> Response:
        """List every version of a predictor, newest first, with what each changed."""
        predictor = get_object_or_404(self.experiment.predictors, id=predictor_id)
        history: list[Any] = list(predictor.entries.select_related("author"))
        for version, differences in with_differences(history):
            version.changes = differences
        return self.listed(serializers.PredictorVersionSerializer, history)


class PredictorComments(Comments):
    def subject(self, **path: Any) -> str:
        return get_object_or_404(self.experiment.predictors, id=path["predictor_id"]).topic


class Batch(RegisterEndpoint):
    @extend_schema(request=serializers.PredictorBatchSerializer, responses=SavedPredictorsSerializer)
    def post(self, request: Request) -> Response:
        """Make the same changes to many predictors, or to a whole family: all or none."""
        given = self.parsed(serializers.PredictorBatchSerializer)
        seen = given.pop("revision", None)
        return self.shown(SavedPredictorsSerializer, actions.edit_predictors(**self.by, seen=seen, **given))


class FromTable(RegisterEndpoint):
    @extend_schema(request=serializers.FromTableSerializer, responses=SavedPredictorsSerializer)
    def post(self, request: Request) -> Response:
        """Propose an entry for each column of the table that has none."""
        given = self.parsed(serializers.FromTableSerializer)
        seen = given.pop("revision", None)
        return self.shown(SavedPredictorsSerializer, actions.start_from_table(**self.by, seen=seen, **given))


class ImportEndpoint(RegisterEndpoint):
    needs = May.WRITE
    parser_classes = [MultiPartParser]

    def uploaded(self) -> tuple[dict[str, Any], int | None]:
        """The file's sheet with its mapping, and the revision that the caller has seen."""
        given = self.parsed(serializers.RegisterImportSerializer)
        check_size(given["file"].size)
        with on_disk(given["file"]) as path:
            sheet = read_sheet(path, given.get("read_settings", DEFAULTS))
        file = {"sheet": sheet, "fields": given.get("mapping", {}), "matches": given.get("matches", {})}
        return file, given.get("revision")


class ImportPreview(ImportEndpoint):
    @extend_schema(request=serializers.RegisterImportSerializer, responses=serializers.ImportPreviewSerializer)
    def post(self, request: Request) -> Response:
        """See how a register file would be read, and what it would change. Nothing is saved."""
        return self.shown(serializers.ImportPreviewSerializer, imports.preview(self.register, **self.uploaded()[0]))


class Import(ImportEndpoint):
    @extend_schema(request=serializers.RegisterImportSerializer, responses=SavedPredictorsSerializer)
    def post(self, request: Request) -> Response:
        """Import a register file. With any problem nothing changes, and each is listed by line."""
        file, seen = self.uploaded()
        return self.shown(SavedPredictorsSerializer, imports.import_register(**self.by, seen=seen, **file))


class Export(RegisterEndpoint):
    @extend_schema(
        parameters=[OpenApiParameter("name", str, "path", enum=list(exports.FILES))],
        responses=file_answer("text/csv", "text/markdown"),
    )
    def get(self, request: Request, name: str) -> HttpResponse:
        """Download one of the register's files."""
        return exported(self.experiment, name)
