"""What the API views of every app share."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, cast
from uuid import UUID

from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from registry.experiments.api_fields import number_field
from registry.experiments.models import ApiToken, Experiment, ExperimentQuerySet, User
from registry.experiments.permissions import May, require
from registry.experiments.refusals import Forbidden
from registry.jobs.models import Job

Serializer = serializers.Serializer[Any]


class AlwaysJson(DefaultContentNegotiation):
    """A file download must not fail with 406 because its caller accepts only that kind of file."""

    def select_renderer(self, *args: Any, **kwargs: Any) -> tuple[JSONRenderer, str]:
        return JSONRenderer(), JSONRenderer.media_type


class Endpoint(GenericAPIView[Any]):
    content_negotiation_class = AlwaysJson

    @property
    def actor(self) -> User:
        return cast(User, self.request.user)

    @property
    def token(self) -> ApiToken | None:
        return cast(ApiToken | None, self.request.auth)

    @property
    def confined_to(self) -> UUID | None:
        """The one experiment within which the caller's token works, if it is such a token."""
        return self.token.experiment_id if self.token else None

    def experiments(self) -> ExperimentQuerySet:
        """The experiments that this caller, with this token, can reach."""
        mine = Experiment.objects.visible_to(self.actor)
        return mine.filter(id=self.confined_to) if self.confined_to else mine

    def refuse_scoped_token(self) -> None:
        if self.confined_to:
            raise Forbidden("This token works within one experiment only.")

    def parsed(self, serializer_class: type[Serializer], **options: Any) -> dict[str, Any]:
        """The request's body, once it is valid."""
        sent = self.request.data
        serializer = serializer_class(data=sent, **options)
        # Passed over, a mistyped name would lose its text, or let a default spend what cannot be had again.
        if isinstance(sent, Mapping) and (unknown := sorted(sent.keys() - serializer.fields.keys())):
            writable = ", ".join(name for name, field in serializer.fields.items() if not field.read_only)
            raise serializers.ValidationError({unknown[0]: f"There is no such field. The fields are: {writable}."})
        return _validated(serializer)

    def queried(self, serializer_class: type[Serializer]) -> dict[str, Any]:
        """The request's query, once it is valid."""
        return _validated(serializer_class(data=self.request.query_params))

    def shown(self, serializer_class: type[Serializer], item: Any, status: int = 200) -> Response:
        return Response(serializer_class(item, context=self.get_serializer_context()).data, status=status)

    def listed(self, serializer_class: type[Serializer], items: Iterable[Any]) -> Response:
        page = self.paginate_queryset(items)  # type: ignore[arg-type]
        return self.get_paginated_response(
            serializer_class(page, many=True, context=self.get_serializer_context()).data
        )


def _validated(serializer: Serializer) -> dict[str, Any]:
    if serializer.is_valid():
        return dict(serializer.validated_data)
    errors = dict(serializer.errors)
    for name in errors.keys() & serializer.fields.keys():
        if isinstance(errors[name], list) and (hint := _hint(serializer.fields[name])):
            errors[name] = [f"{error} {hint}" if isinstance(error, str) else error for error in errors[name]]
    raise serializers.ValidationError(errors)


def _hint(field: serializers.Field[Any, Any, Any, Any]) -> str:
    """What a page would show beside the field."""
    if isinstance(field, serializers.ChoiceField):
        return f"Choose from: {', '.join(map(str, field.choices))}."
    return str(field.help_text or "")


class ExperimentEndpoint(Endpoint):
    """A view under `experiments/{experiment_id}/`. Handlers take only the rest of the path's arguments."""

    #: What every method needs. Writes are authorised again, by their action.
    needs = May.READ

    def dispatch(self, request: Any, experiment_id: Any, **kwargs: Any) -> Any:
        self.experiment_id = experiment_id
        return super().dispatch(request, **kwargs)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        require(self.role, self.needs)

    @cached_property
    def experiment(self) -> Experiment:
        return get_object_or_404(self.experiments(), id=self.experiment_id)

    @property
    def role(self) -> str:
        return self.experiment.role  # type: ignore[attr-defined]

    def job_url(self, job: Job) -> str:
        return self.request.build_absolute_uri(reverse("api:experiments:job", args=[job.experiment_id, job.id]))

    def accepted(self, job: Job, **more: Any) -> Response:
        """The 202 that long work answers with."""
        return Response({**more, "job": self.job_url(job)}, status=202, headers={"Location": self.job_url(job)})


class AcceptedSerializer(Serializer):
    job = serializers.URLField(help_text="Poll this until its state is done or failed.")


class VersionSerializer(serializers.ModelSerializer[Any]):
    """Reads and writes a `Version`. A write names the version that it was based on."""

    version = number_field(
        source="number",
        required=False,
        min_value=0,
        help_text="When writing: the version that you read. Without it, only blank fields can be filled.",
    )
    checksum = serializers.CharField(read_only=True)


def file_answer(*content_types: str) -> dict[Any, Any]:
    """The `responses` of an operation that answers with a file."""
    return {(200, content_type.partition(";")[0]): OpenApiTypes.BINARY for content_type in content_types}
