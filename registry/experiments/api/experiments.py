"""Experiments, their task cards and contracts, and their jobs."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import OuterRef, Subquery
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from registry.experiments import actions, jobs, serializers
from registry.experiments.endpoints import Endpoint, ExperimentEndpoint
from registry.experiments.models import ExperimentQuerySet, TaskCard
from registry.experiments.serializers import ExperimentSerializer, JobSerializer


def with_claim(experiments: ExperimentQuerySet) -> ExperimentQuerySet:
    return experiments.annotate(claim=Subquery(TaskCard.objects.filter(experiment=OuterRef("id")).values("claim")[:1]))


class Experiments(Endpoint):
    @extend_schema(parameters=[serializers.ExperimentFilterSerializer], responses=ExperimentSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List your experiments, newest first."""
        found = self.experiments().matching(**self.queried(serializers.ExperimentFilterSerializer))
        return self.listed(ExperimentSerializer, with_claim(found))

    @extend_schema(request=ExperimentSerializer, responses={201: ExperimentSerializer})
    def post(self, request: Request) -> Response:
        """Start an experiment, as its owner."""
        self.refuse_scoped_token()
        given = self.parsed(ExperimentSerializer)
        with transaction.atomic():
            experiment = actions.create_experiment(actor=self.actor, title=given["title"], claim=given["claim"])
            actions.configure(actor=self.actor, experiment=experiment, self_review=given.get("self_review"))
        return self.shown(ExperimentSerializer, with_claim(self.experiments()).get(id=experiment.id), 201)


class ExperimentDetail(ExperimentEndpoint):
    @extend_schema(responses=ExperimentSerializer)
    def get(self, request: Request) -> Response:
        """Read an experiment."""
        return self.shown(ExperimentSerializer, with_claim(self.experiments()).get(id=self.experiment.id))

    @extend_schema(request=serializers.ExperimentSettingsSerializer, responses=ExperimentSerializer)
    def patch(self, request: Request) -> Response:
        """Rename an experiment, or turn self-review on or off."""
        given = self.parsed(serializers.ExperimentSettingsSerializer, partial=True)
        actions.configure(actor=self.actor, experiment=self.experiment, **given)
        return self.get(request)


class Reasons(ExperimentEndpoint):
    serializer_class = serializers.ReasonsSerializer

    def post(self, request: Request) -> Response:
        """Add to the reasons for which rows may be excluded."""
        actions.add_reasons(actor=self.actor, experiment=self.experiment, **self.parsed(self.serializer_class))
        return self.shown(self.serializer_class, self.experiment)


class Document(ExperimentEndpoint):
    def save(self, action: Callable[..., Any]) -> Response:
        serializer_class: Any = self.serializer_class
        changes = self.parsed(serializer_class, partial=True)
        saved = action(
            actor=self.actor, experiment=self.experiment, based_on=changes.pop("number", None), changes=changes
        )
        return self.shown(serializer_class, saved)


class TaskCardDetail(Document):
    serializer_class = serializers.TaskCardSerializer

    def get(self, request: Request) -> Response:
        """Read the task card."""
        return self.shown(self.serializer_class, self.experiment.task_card())

    def patch(self, request: Request) -> Response:
        """Save the next version of the task card."""
        return self.save(actions.save_task_card)


class TaskCardVersions(ExperimentEndpoint):
    @extend_schema(responses=serializers.TaskCardSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List every version of the task card."""
        return self.listed(serializers.TaskCardSerializer, self.experiment.task_cards.all())


class ContractDetail(Document):
    serializer_class = serializers.ContractSerializer

    def get(self, request: Request) -> Response:
        """Read the target contract."""
        return self.shown(self.serializer_class, self.experiment.contract())

    def patch(self, request: Request) -> Response:
        """Save the next version of the target contract."""
        return self.save(actions.save_contract)


class ContractVersions(ExperimentEndpoint):
    @extend_schema(responses=serializers.ContractSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List every version of the target contract."""
        return self.listed(serializers.ContractSerializer, self.experiment.contracts.all())


class Jobs(ExperimentEndpoint):
    @extend_schema(responses=JobSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the experiment's jobs, newest first."""
        return self.listed(JobSerializer, jobs.jobs_of(self.experiment))


class JobDetail(ExperimentEndpoint):
    @extend_schema(responses=JobSerializer)
    def get(self, request: Request, job_id: UUID) -> Response:
        """See how far a job has come."""
        return self.shown(JobSerializer, get_object_or_404(jobs.jobs_of(self.experiment), id=job_id))


class CancelJob(ExperimentEndpoint):
    @extend_schema(request=None, responses=JobSerializer)
    def post(self, request: Request, job_id: UUID) -> Response:
        """Stop a job."""
        return self.shown(JobSerializer, jobs.cancel_job(actor=self.actor, experiment=self.experiment, job_id=job_id))


class RetryJob(ExperimentEndpoint):
    @extend_schema(request=None, responses=JobSerializer)
    def post(self, request: Request, job_id: UUID) -> Response:
        """Try a failed job again."""
        return self.shown(JobSerializer, jobs.retry_job(actor=self.actor, experiment=self.experiment, job_id=job_id))
