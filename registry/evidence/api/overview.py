from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from registry.evidence import history, serializers
from registry.evidence.copying import copy_experiment
from registry.evidence.tasklist import next_task, tasks_of
from registry.evidence.verdicts import verdict_of
from registry.experiments.endpoints import ExperimentEndpoint
from registry.experiments.permissions import abilities
from registry.ledger import signing


class Steps(ExperimentEndpoint):
    @extend_schema(responses=serializers.TaskListSerializer)
    def get(self, request: Request) -> Response:
        """See how each step stands, what blocks it, and which comes next."""
        tasks = tasks_of(self.experiment)
        following = next_task(tasks, abilities(self.role))
        return self.shown(serializers.TaskListSerializer, {"steps": tasks, "next_step": following})


class VerdictDetail(ExperimentEndpoint):
    @extend_schema(parameters=[serializers.AsOfSerializer], responses=serializers.VerdictSerializer)
    def get(self, request: Request) -> Response:
        """Read what the ledger says about the final test."""
        entry = self.queried(serializers.AsOfSerializer).get("entry")
        verdict = verdict_of(self.experiment, entry)
        if entry and entry != verdict.entry:
            raise Http404
        return self.shown(serializers.VerdictSerializer, verdict)


class History(ExperimentEndpoint):
    @extend_schema(
        parameters=[serializers.HistoryFilterSerializer], responses=serializers.HistoryLineSerializer(many=True)
    )
    def get(self, request: Request) -> Response:
        """List the ledger's entries, newest first."""
        wanted = self.queried(serializers.HistoryFilterSerializer)
        lines = history.lines(self.paginate_queryset(history.select(self.experiment, **wanted)) or [])
        return self.get_paginated_response(serializers.HistoryLineSerializer(lines, many=True).data)


class Checkpoint(ExperimentEndpoint):
    @extend_schema(responses=serializers.CheckpointSerializer)
    def get(self, request: Request) -> Response:
        """Get a signed statement of where the ledger ends now."""
        return self.shown(serializers.CheckpointSerializer, signing.checkpoint(self.experiment.id))


class Copies(ExperimentEndpoint):
    @extend_schema(request=serializers.CopySerializer, responses={201: serializers.CopySerializer})
    def post(self, request: Request) -> Response:
        """Start an experiment from this one's task card, contract, register and plan draft, with no data."""
        self.refuse_scoped_token()
        copy = copy_experiment(actor=self.actor, source=self.experiment, **self.parsed(serializers.CopySerializer))
        return self.shown(serializers.CopySerializer, copy, 201)
