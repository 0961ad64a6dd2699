import time
from contextlib import suppress
from typing import Any

from django.db import connection
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from predictors import register
from registry.experiments.endpoints import ExperimentEndpoint
from registry.experiments.pages import download
from registry.experiments.permissions import May
from registry.folds.registries import latest_registry
from registry.jobs.models import Job
from registry.ledger.signing import receipt
from registry.plans.frozen import latest_plan
from registry.release import exports, requesting, serializers, trail
from registry.release.calls import Call, caller_of
from registry.release.models import FinalResult, Scope
from registry.release.releasing import Released, release
from registry.release.standing import Standing
from registry.reviews.serializers import ProposalSerializer
from registry.tables.exports import CONTENT_TYPES
from registry.tables.serializers import DownloadSerializer
from registry.tables.versions import require_table

#: How long a caller is kept waiting for a score, before being given the job to watch.
PATIENCE_SECONDS = 8
#: The body of a call that is turned away at the door is read for its scope only if it is this short.
LONGEST_REFUSED_BODY = 2**20


class FinalTest(ExperimentEndpoint):
    @extend_schema(responses=serializers.FinalTestSerializer)
    def get(self, request: Request) -> Response:
        """Read the final test's state, what keeps it locked, and each round's result."""
        standing, rounds = Standing(self.experiment), exports.rounds_json(self.experiment)
        return Response(
            {
                "state": standing.round.state,
                "round": standing.round.number,
                "promised": standing.round.promised,
                "rows": standing.rows,
                "plan_version": standing.plan and standing.plan.number,
                "obstacles": {scope: [each.text for each in standing.obstacles(scope)] for scope in Scope.values},
                "workflow": standing.workflow,
                "submitted": standing.submission and standing.submission.checksum,
                "waiting_for": standing.waiting_for,
                "result": rounds[-1]["result"] if rounds else None,
                "rounds": rounds,
                "reuse": [entry.facts["finding"] for entry in trail.reuse_found(self.experiment)],
            }
        )


class InUse(ExperimentEndpoint):
    @extend_schema(responses=serializers.InUseSerializer)
    def get(self, request: Request) -> Response:
        """See what a model should be fitted on: whatever the frozen plan pins, or else the latest."""
        plan = latest_plan(self.experiment)
        version = plan.table_version if plan else require_table(self.experiment)
        registry = plan.fold_registry if plan else latest_registry(self.experiment)
        sets = (plan.register if plan else register.snapshot(self.experiment))["feature_sets"]
        return Response(
            {
                "plan_version": plan and plan.number,
                "table_version": version.number,
                "fold_registry": registry and registry.number,
                "rows": version.reconciliation["development"],
                "columns": version.headers,
                "target": version.roles.target,
                "label_time": version.roles.label_time,
                "fit_cutoff": registry and registry.fold_design.cutoff,
                "feature_sets": {each["name"]: each["columns"] for each in sets},
            }
        )


class ReleaseRequests(ExperimentEndpoint):
    @extend_schema(request=serializers.ReleaseRequestSerializer, responses={201: ProposalSerializer})
    def post(self, request: Request) -> Response:
        """Ask a reviewer for the test's predictors and its one score, naming the final workflow."""
        given = self.parsed(serializers.ReleaseRequestSerializer)
        proposal = requesting.request_release(actor=self.actor, experiment=self.experiment, **given)
        return self.shown(ProposalSerializer, proposal, 201)


class LabelsRequests(ExperimentEndpoint):
    @extend_schema(request=serializers.LabelsRequestSerializer, responses={201: ProposalSerializer})
    def post(self, request: Request) -> Response:
        """Ask a reviewer for the test's labels. Taking them spends the test."""
        purpose = self.parsed(serializers.LabelsRequestSerializer)["purpose"]
        proposal = requesting.request_labels(actor=self.actor, experiment=self.experiment, reason=purpose)
        return self.shown(ProposalSerializer, proposal, 201)


class Release(ExperimentEndpoint):
    needs = May.WRITE
    http_method_names = ["post"]
    call: Call | None = None

    @extend_schema(
        request=serializers.ReleaseSerializer,
        responses={
            (200, "application/json"): serializers.ScoredSerializer,
            **{(200, content_type.partition(";")[0]): OpenApiTypes.BINARY for content_type in CONTENT_TYPES.values()},
            202: serializers.LodgedSerializer,
        },
    )
    def post(self, request: Request) -> HttpResponseBase:
        """Fetch the test's predictors, score it once, or take its labels.

        Every call is written to the access trail before it is answered. While the test is locked, the answer is 423
        with all the reasons. A score that takes more than a few seconds, or waits for labels, answers 202.
        """
        given = self.parsed(serializers.ReleaseSerializer)
        self.call = self._new_call(given.pop("scope"))
        if "format" in request.query_params:
            given.setdefault("format", self.queried(DownloadSerializer)["format"])
        released = release(call=self.call, experiment=self.experiment, **given)
        return released.download or self._score(released)

    def handle_exception(self, error: Exception) -> Any:
        """Bad tokens, outsiders and throttled calls never reach `post`, so every refusal is recorded here."""
        status = 500
        try:
            answer = super().handle_exception(error)
            status = answer.status_code
            return answer
        finally:
            (self.call or self._new_call(self._scope_asked())).refuse(error, status)

    def _new_call(self, scope: object) -> Call:
        call = Call(self.experiment_id, caller_of(self.request._request, self.request.user, self.token))
        call.asks_for(scope)
        return call

    def _scope_asked(self) -> object:
        # Whatever is wrong with the body, the refusal must still be recorded.
        with suppress(Exception):
            if int(self.request.META.get("CONTENT_LENGTH") or 0) <= LONGEST_REFUSED_BODY:
                body = self.request.data
                return body.get("scope") if isinstance(body, dict) else None
        return None

    def _score(self, released: Released) -> Response:
        result = released.result
        if released.job:
            _wait_briefly(released.job)
            scored = {"round__experiment": self.experiment, "round__number": released.entry.facts["round"]}
            if not (result := FinalResult.objects.filter(**scored).first()):
                return self.accepted(released.job, state="opened", receipt=receipt(released.entry))
        assert result
        proof = receipt(trail.with_receipts(self.experiment).get(number=max(result.entry, released.entry.number)))
        return Response({**exports.result_json(result), "state": result.round.state, "receipt": proof})


class Accesses(ExperimentEndpoint):
    @extend_schema(
        parameters=[serializers.AccessFilterSerializer],
        responses={
            (200, "application/json"): serializers.AccessSerializer(many=True),
            (200, "text/csv"): OpenApiTypes.STR,
        },
    )
    def get(self, request: Request) -> HttpResponseBase:
        """List every call for the final test, granted or refused, oldest first."""
        filters = self.queried(serializers.AccessFilterSerializer)
        if filters.pop("format", "") == "csv":
            return download(exports.accesses_csv(self.experiment, **filters), "access_log.csv")
        return self.listed(serializers.AccessSerializer, trail.trail(self.experiment, **filters))


class Receipts(ExperimentEndpoint):
    @extend_schema(responses=serializers.ReceiptSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the signed receipts of each freeze, release and score, newest first."""
        return self.listed(serializers.ReceiptSerializer, trail.with_receipts(self.experiment))


class Receipt(ExperimentEndpoint):
    @extend_schema(responses=serializers.ReceiptSerializer)
    def get(self, request: Request, number: int) -> Response:
        """Read the receipt of one ledger entry, as `foldlock verify --receipt` takes it."""
        entry = get_object_or_404(trail.with_receipts(self.experiment), number=number)
        return self.shown(serializers.ReceiptSerializer, entry)


def _wait_briefly(job: Job) -> None:
    """Inside a transaction no worker can see the job, so there is nothing to wait for."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (job.ended or connection.in_atomic_block) and time.monotonic() < deadline:
        time.sleep(0.03)
        job.refresh_from_db()
