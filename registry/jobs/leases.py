"""Who holds a job. Each change is one conditional update, timed by the database's clock alone."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from registry.jobs.models import Job

MOST_INTERRUPTIONS = 3
KEEPS_DYING = (
    f"The job was interrupted {MOST_INTERRUPTIONS} times: its process died or lost the database. "
    "The server may be short of memory. Nothing was saved, and it can be tried again."
)


def waiting() -> QuerySet[Job]:
    return Job.objects.filter(state=Job.State.QUEUED)


def held(job: Job) -> QuerySet[Job]:
    """The job's row, for as long as this attempt holds it."""
    return Job.objects.filter(pk=job.pk, attempt=job.attempt, state=Job.State.RUNNING)


def claim(candidates: QuerySet[Job]) -> Job | None:
    """Take the oldest of these jobs that nobody else takes first."""
    while job := candidates.first():
        unchanged = waiting().filter(pk=job.pk, attempt=job.attempt)
        if unchanged.update(state=Job.State.RUNNING, attempt=job.attempt + 1, started_at=Now(), lease_ends_at=_end()):
            job.state, job.attempt = Job.State.RUNNING, job.attempt + 1
            return job
    return None


def renew(job: Job) -> bool:
    return bool(held(job).update(lease_ends_at=_end()))


def fail(job: Job, reason: str) -> None:
    held(job).update(state=Job.State.FAILED, error=reason, finished_at=Now())


def hand_back(job: Job) -> None:
    """Return a job that is not at fault, because its worker is stopping."""
    held(job).update(state=Job.State.QUEUED, progress=0, message="")


def interrupt(running: QuerySet[Job]) -> None:
    """Queue jobs again that stopped without an outcome, and fail those that keep doing so."""
    if not running.exists():
        return
    count = F("interruptions") + 1
    worn_out = running.filter(interruptions__gte=MOST_INTERRUPTIONS - 1)
    worn_out.update(state=Job.State.FAILED, interruptions=count, error=KEEPS_DYING, finished_at=Now())
    running.update(state=Job.State.QUEUED, interruptions=count, progress=0, message="")


def sweep() -> None:
    interrupt(Job.objects.filter(state=Job.State.RUNNING, lease_ends_at__lt=Now()))


def _end() -> Any:
    return Now() + timedelta(seconds=settings.JOB_LEASE_SECONDS)
