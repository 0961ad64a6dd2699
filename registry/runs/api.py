import math
from dataclasses import asdict
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from registry.core.learning import BASELINES, MODELS
from registry.core.learning.menu import Model
from registry.core.scoring import metrics_for
from registry.experiments.endpoints import ExperimentEndpoint
from registry.experiments.jobs import jobs_of
from registry.experiments.permissions import May, abilities, require
from registry.jobs.models import Job
from registry.runs import actions, exports, listing, serializers, standing
from registry.runs.basis import require_basis
from registry.runs.models import Kind, Run


class RunsEndpoint(ExperimentEndpoint):
    def job_of(self, run: Run) -> Job:
        return jobs_of(self.experiment).get(id=run.job_id)

    def start(self, *, ladder: bool) -> Response:
        require(self.role, May.WRITE)
        wanted = self.parsed(serializers.NewRunSerializer)
        run = actions.start_run(actor=self.actor, experiment=self.experiment, ladder=ladder, **wanted)
        return self.accepted(self.job_of(run), number=run.number)


class Runs(RunsEndpoint):
    @extend_schema(operation_id="runs_list", responses=serializers.RunSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Every run, newest first."""
        return self.listed(serializers.RunSerializer, listing.runs_of(self.experiment).defer("result__summary"))

    @extend_schema(request=serializers.NewRunSerializer, responses={202: serializers.StartedRunSerializer})
    def post(self, request: Request) -> Response:
        """Fit a built-in baseline or candidate on the saved folds."""
        return self.start(ladder=False)


class Ladders(RunsEndpoint):
    @extend_schema(responses=serializers.RunSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The runs that are validation ladders, newest first. Each one's rungs are in its summary."""
        return self.listed(serializers.RunSerializer, listing.runs_of(self.experiment).filter(kind=Kind.LADDER))

    @extend_schema(request=serializers.NewRunSerializer, responses={202: serializers.StartedRunSerializer})
    def post(self, request: Request) -> Response:
        """Fit one candidate under every design that the table allows."""
        return self.start(ladder=True)


class PlannedRuns(RunsEndpoint):
    @extend_schema(request=None, responses={202: serializers.StartedRunsSerializer})
    def post(self, request: Request) -> Response:
        """Fit the plan's baseline and built-in candidates. Each run has its own job; `job` is the last one's."""
        runs = actions.start_planned_runs(actor=self.actor, experiment=self.experiment)
        started = [{"number": run.number, "job": self.job_url(self.job_of(run))} for run in runs]
        return self.accepted(self.job_of(runs[-1]), runs=started)


class Predictions(RunsEndpoint):
    needs = May.WRITE
    parser_classes = [MultiPartParser]

    @extend_schema(request=serializers.UploadedRunSerializer, responses={202: serializers.StartedRunSerializer})
    def post(self, request: Request) -> Response:
        """Log a model that was fitted elsewhere, by its out-of-fold predictions. A bad file is refused at once."""
        given = self.parsed(serializers.UploadedRunSerializer)
        given["file"] = given.pop("predictions")
        run = actions.upload_run(actor=self.actor, experiment=self.experiment, **given)
        return self.accepted(self.job_of(run), number=run.number)


class OneRun(RunsEndpoint):
    @extend_schema(responses=serializers.RunDetailSerializer)
    def get(self, request: Request, number: int) -> Response:
        """One run, with its whole result."""
        run = get_object_or_404(listing.runs_of(self.experiment), number=number)
        summary = exports.summary_of(run, with_rows=abilities(self.role)["read_rows"])
        return Response(exports.described(run) | {"job": self.job_url(self.job_of(run)), "summary": summary})


class Options(RunsEndpoint):
    @extend_schema(responses=serializers.RunOptionsSerializer)
    def get(self, request: Request) -> Response:
        """The models, feature sets and metrics that a run can use, and the tuning budget."""
        basis = require_basis(self.experiment, needs_folds=False)
        budget = standing.budget(self.experiment, basis.plan)
        options = {
            "models": [_offered(model) for model in MODELS.for_task(basis.terms.task)],
            "feature_sets": basis.feature_sets,
            "metrics": [metric.key for metric in metrics_for(basis.terms.task)],
            "budget_used": budget.used,
            "budget": budget.allowed,
        }
        return self.shown(serializers.RunOptionsSerializer, options)


def _offered(model: Model) -> dict[str, Any]:
    limits = [{k: v for k, v in asdict(each).items() if v not in (math.inf, -math.inf)} for each in model.parameters]
    about = {"key": model.key, "label": model.label, "description": model.description}
    return about | {"baseline": model.key in BASELINES, "parameters": limits}
