"""Saying plainly that the disk is full or a service is away, wherever in a request that came to light."""

import sys
from collections.abc import Callable
from typing import Any

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from redis import RedisError
from requests import RequestException

from registry.experiments.problems import problem
from registry.jobs.running import disk_is_full

DISK_FULL = "The server's disk is full, so this was not saved. Send it again when space has been freed."
AWAY = "A service that Foldlock needs is not answering. Try again in a minute."
PROVIDER_AWAY = "Your organisation's sign-in is not answering. Try again in a minute, or sign in with a password."


def remember(sender: Any, request: HttpRequest | None = None, **signal: Any) -> None:
    """Receives `got_request_exception`, which unlike `process_exception` also hears of errors in middleware."""
    if request is not None:
        request.META["foldlock.outage"] = _outage(sys.exception())


def explain_outages(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if not (outage := request.META.get("foldlock.outage")):
            return response
        status, reason = outage
        if request.path.startswith("/api/"):
            return problem(status, reason)
        return HttpResponse(render_to_string("outage.html", {"reason": reason}), status=status)

    return middleware


def _outage(error: BaseException | None) -> tuple[int, str] | None:
    if disk_is_full(error):
        return 507, DISK_FULL
    if isinstance(error, OperationalError | InterfaceError | RedisError):
        return 503, AWAY
    # allauth is the only user of that library.
    if isinstance(error, RequestException):
        return 503, PROVIDER_AWAY
    return None
