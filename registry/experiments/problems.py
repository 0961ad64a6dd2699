"""API errors as RFC 9457 problem details."""

from dataclasses import asdict
from http import HTTPStatus
from typing import Any

from django.core.exceptions import ValidationError
from django.http import Http404, JsonResponse
from rest_framework import exceptions, serializers
from rest_framework.views import exception_handler

from registry.core.errors import InputError
from registry.experiments.refusals import Refused
from registry.experiments.versions import Stale

CONTENT_TYPE = "application/problem+json"
NOT_FOUND = "There is nothing here, or it belongs to an experiment that you are not a member of."


class ProblemSerializer(serializers.Serializer[Any]):
    type = serializers.CharField()
    title = serializers.CharField()
    status = serializers.IntegerField()
    detail = serializers.CharField()
    reasons = serializers.ListField(child=serializers.CharField(), required=False)
    errors = serializers.JSONField(required=False, help_text="Messages by field.")  # type: ignore[assignment]
    setting = serializers.CharField(required=False, help_text="The field or read setting that would settle it.")
    version = serializers.JSONField(required=False, help_text="For a stale write: the latest version or checksum.")
    differences = serializers.JSONField(
        required=False, help_text="For a stale write: what is stored, and what was sent."
    )


def problem(status: int, detail: str, **extensions: Any) -> JsonResponse:
    body = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "detail": detail}
    return JsonResponse(body | {k: v for k, v in extensions.items() if v}, status=status, content_type=CONTENT_TYPE)


def handle(error: Exception, context: dict[str, Any]) -> JsonResponse | None:
    match error:
        case Stale():
            return problem(409, error.message, version=error.latest, differences=list(map(asdict, error.differences)))
        case Refused():
            return problem(error.status, error.message, reasons=error.reasons)
        case InputError():
            return problem(400, error.message, reasons=error.problems, setting=error.setting)
        case ValidationError() | exceptions.ValidationError():
            return _invalid(serializers.as_serializer_error(error))
    if (response := exception_handler(error, context)) is None:
        return None
    answer = problem(response.status_code, NOT_FOUND if isinstance(error, Http404) else response.data["detail"])
    for header in {"WWW-Authenticate", "Retry-After"} & set(response.headers):
        answer[header] = response[header]
    return answer


def _invalid(errors: dict[str, Any]) -> JsonResponse:
    reasons = [f"{field}: {message}" for field, detail in errors.items() for message in _messages(detail)]
    return problem(400, "Some fields are missing or not valid.", reasons=reasons, errors=errors)


def _messages(detail: Any) -> list[str]:
    if isinstance(detail, dict):
        return [f"{key}: {message}" for key, nested in detail.items() for message in _messages(nested)]
    return [message for item in detail for message in _messages(item)] if isinstance(detail, list) else [str(detail)]
