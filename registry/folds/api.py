from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from registry.experiments.endpoints import AcceptedSerializer, ExperimentEndpoint
from registry.experiments.pages import download
from registry.experiments.permissions import May
from registry.experiments.refusals import Blocked
from registry.folds import actions, exports, serializers
from registry.folds.registries import latest_registry, why_outdated
from registry.folds.serializers import FoldRegistrySerializer
from registry.seal.rounds import current_round
from registry.tables.versions import require_version

PARQUET = "application/vnd.apache.parquet"
ACCEPTED = {202: AcceptedSerializer}


class Reserve(ExperimentEndpoint):
    @extend_schema(responses=serializers.ReservedSerializer)
    def get(self, request: Request) -> Response:
        """Read how the current final test was reserved. Before that, the design is empty."""
        return self.shown(serializers.ReservedSerializer, current_round(self.experiment))

    @extend_schema(request=serializers.ReserveSerializer, responses=ACCEPTED)
    def post(self, request: Request) -> Response:
        """Reserve the final test. A row's side cannot be drawn again."""
        design = self.parsed(serializers.ReserveSerializer)
        with_folds = design.pop("with_folds", False)
        job = actions.reserve(actor=self.actor, experiment=self.experiment, design=design, with_folds=with_folds)
        return self.accepted(job)


class PreviewSides(ExperimentEndpoint):
    @extend_schema(request=serializers.ReservationSerializer, responses=ACCEPTED)
    def post(self, request: Request) -> Response:
        """Try a reservation without making it. The job's result has each side's rows and units."""
        design = self.parsed(serializers.ReservationSerializer)
        return self.accepted(actions.preview_sides(actor=self.actor, experiment=self.experiment, design=design))


class Registries(ExperimentEndpoint):
    @extend_schema(responses=FoldRegistrySerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the saved fold registries, newest first."""
        newest_first = self.experiment.fold_registries.select_related("table_version").order_by("-number")
        return self.listed(FoldRegistrySerializer, newest_first)

    @extend_schema(request=serializers.SaveFoldsSerializer, responses=ACCEPTED)
    def post(self, request: Request) -> Response:
        """Save a new fold registry, drawn by a design or imported from a file."""
        design = self.parsed(serializers.SaveFoldsSerializer)
        file = design.pop("file", None)
        return self.accepted(actions.save_folds(actor=self.actor, experiment=self.experiment, design=design, file=file))


class PreviewFolds(ExperimentEndpoint):
    @extend_schema(request=serializers.DesignSerializer, responses=ACCEPTED)
    def post(self, request: Request) -> Response:
        """Try a fold design without saving it. The job's result has the full design and what each fold holds."""
        design = self.parsed(serializers.DesignSerializer)
        return self.accepted(actions.preview_folds(actor=self.actor, experiment=self.experiment, design=design))


class Registry(ExperimentEndpoint):
    @extend_schema(responses=FoldRegistrySerializer)
    def get(self, request: Request, number: int) -> Response:
        """Read one fold registry."""
        return self.shown(FoldRegistrySerializer, get_object_or_404(self.experiment.fold_registries, number=number))


class RegistryFile(ExperimentEndpoint):
    needs = May.READ_ROWS

    @extend_schema(
        parameters=[OpenApiParameter("name", str, "path", enum=[exports.REGISTRY_FILE, exports.COMPANION_FILE])],
        responses={(200, "text/csv"): OpenApiTypes.STR},
    )
    def get(self, request: Request, number: int, name: str) -> HttpResponse:
        """Download a fold registry, or its companion of repeats, inner folds and dropped rows."""
        saved = get_object_or_404(self.experiment.fold_registries, number=number)
        return download(exports.registry_file(saved, name), name)


class Splits(ExperimentEndpoint):
    needs = May.READ_ROWS

    @extend_schema(parameters=[serializers.SplitsQuerySerializer], responses={(200, PARQUET): OpenApiTypes.BINARY})
    def get(self, request: Request) -> HttpResponse:
        """Download every split of a table version's development rows, in the form that the Python client reads."""
        asked = self.queried(serializers.SplitsQuerySerializer)
        number, pinned = asked.get("version"), asked.get("table_version")
        registries = self.experiment.fold_registries
        saved = get_object_or_404(registries, number=number) if number else latest_registry(self.experiment)
        if not saved:
            raise Blocked("No folds are saved yet.")
        tables = self.experiment.table_versions
        version = get_object_or_404(tables, number=pinned) if pinned else require_version(self.experiment)
        if not number and (outdated := why_outdated(saved, version)):
            raise Blocked(f"{outdated} Save the folds again.")
        return download(exports.splits_file(saved, version), "splits.parquet", PARQUET)
