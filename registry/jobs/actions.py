"""Asking for background work. Callers decide who may."""

import json
import logging
from functools import partial
from typing import Any
from uuid import UUID

from celery import current_app
from django.core.serializers.json import DjangoJSONEncoder
from django.db import transaction
from django.utils import timezone

from registry.jobs.models import Job
from registry.jobs.registry import definitions

log = logging.getLogger("registry.jobs")

WAKE = "foldlock.work"


@transaction.atomic(savepoint=False)
def enqueue(name: str, /, *, experiment_id: UUID, actor_id: UUID | None = None, **arguments: Any) -> Job:
    return Job.objects.create(experiment_id=experiment_id, actor_id=actor_id, **queued(name, arguments))


def cancel(job: Job, reason: str = "Cancelled.") -> bool:
    """Fail a job that has not ended, and say whether it had not. Its worker stops it, and it commits nothing more."""
    unfinished = Job.objects.filter(pk=job.pk).unfinished()
    changed = unfinished.update(state=Job.State.FAILED, error=reason, finished_at=timezone.now())
    job.refresh_from_db()
    return bool(changed)


def retry(job: Job) -> bool:
    """Queue a failed job again, and say whether it had failed."""
    with transaction.atomic():
        failed = Job.objects.filter(pk=job.pk, state=Job.State.FAILED)
        changed = failed.update(**queued(job.name, job.arguments))
    job.refresh_from_db()
    return bool(changed)


def queued(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """The fields of a job that waits to run this body. A worker is woken when the transaction commits."""
    queue = definitions()[name].queue
    transaction.on_commit(partial(_wake, queue))
    return {
        "name": name,
        "queue": queue,
        "arguments": as_json(arguments),
        "state": Job.State.QUEUED,
        "progress": 0,
        "message": "",
        "error": "",
        "interruptions": 0,
        "finished_at": None,
    }


def as_json(value: Any) -> Any:
    return json.loads(json.dumps(value, cls=DjangoJSONEncoder, allow_nan=False))


def _wake(queue: str) -> None:
    try:
        current_app.send_task(WAKE, args=[queue], queue=queue)
    except Exception:
        log.warning("No message could be sent. A worker will find the job by itself.", exc_info=True)
