"""Log lines as JSON, without the text of exceptions, which can quote sealed cells."""

import json
import logging
import time
import traceback
import uuid
from collections.abc import Callable
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

from django.http import HttpRequest, HttpResponse

log = logging.getLogger("foldlock.requests")

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

DETAILS = ("request_id", "method", "route", "status", "milliseconds", "address", "experiment", "job", "exceptions")


class Discreet(logging.Filter):
    """Leaves only the type and the stack frames of a record's exception, and of those that led to it."""

    def filter(self, record: logging.LogRecord) -> bool:
        if record.exc_info and record.exc_info[1]:
            record.exceptions = _outline(record.exc_info[1])
        record.exc_info = record.exc_text = None
        if record.name == "django.request":
            # Django's message quotes the path, and the paths of invitations and shared links are secrets.
            record.msg, record.args = "The request failed", ()
        return True


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        known = {"request_id": request_id.get(), **vars(record)}
        line = {
            "at": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        return json.dumps(line | {name: known[name] for name in DETAILS if known.get(name) is not None}, default=str)


def log_requests(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Middleware that gives each request an ID, which is in its answer and in every line logged meanwhile."""

    def middleware(request: HttpRequest) -> HttpResponse:
        began, identity = time.monotonic(), uuid.uuid4().hex
        earlier = request_id.set(identity)
        try:
            response = get_response(request)
            response["X-Request-ID"] = identity
            outcome = {"status": response.status_code, "milliseconds": round((time.monotonic() - began) * 1000)}
            log.info("Answered", extra=_describe(request) | outcome)
            return response
        finally:
            request_id.reset(earlier)

    return middleware


def _describe(request: HttpRequest) -> dict[str, Any]:
    match = request.resolver_match
    return {
        "method": request.method,
        "route": match and match.route,
        "experiment": match and match.kwargs.get("experiment_id"),
        "address": request.META.get("REMOTE_ADDR"),
    }


def _outline(last: BaseException) -> list[dict[str, Any]]:
    errors = [last]
    while (earlier := errors[-1].__cause__ or errors[-1].__context__) and earlier not in errors:
        errors.append(earlier)
    return [{"type": type(error).__qualname__, "frames": _frames(error)} for error in errors]


def _frames(error: BaseException) -> list[str]:
    return [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in traceback.extract_tb(error.__traceback__)]
