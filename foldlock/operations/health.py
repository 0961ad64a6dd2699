"""Answers for load balancers and container health checks."""

import logging
import tempfile
from collections.abc import Callable
from contextlib import suppress

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.cache import cache
from django.core.files.storage import default_storage
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from registry.jobs.models import Job

log = logging.getLogger(__name__)


@login_not_required
@require_safe
@never_cache
def alive(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"status": "ok"})


@login_not_required
@require_safe
@never_cache
def ready(request: HttpRequest) -> JsonResponse:
    probes = {"database": Job.objects.exists, "cache": _read_cache, "files": _list_files, "disk": _write_to_disk}
    parts = {name: _works(name, probe) for name, probe in probes.items()}
    if all(parts.values()):
        return JsonResponse({"status": "ok", **parts})
    return JsonResponse({"status": "unavailable", **parts}, status=503)


def _works(name: str, probe: Callable[[], object]) -> bool:
    try:
        probe()
    except Exception:
        log.exception("Not ready: %s", name)
        return False
    return True


def _read_cache() -> None:
    cache.get("ready")


def _list_files() -> None:
    # Listing fails on a bucket that is missing, where `exists` would only say no.
    with suppress(FileNotFoundError):
        default_storage.listdir("ready")


def _write_to_disk() -> None:
    with tempfile.TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR) as file:
        file.write(b"ready")
