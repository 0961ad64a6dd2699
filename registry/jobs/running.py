"""Running the body of a claimed job, and recording how it ended."""

import errno
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import InterfaceError, OperationalError, transaction
from django.db.models.functions import Now

from registry.core.errors import InputError
from registry.jobs import actions, leases
from registry.jobs.models import Job
from registry.jobs.registry import definitions
from registry.ledger import chain

log = logging.getLogger("registry.jobs")


class Superseded(BaseException):
    """The job was cancelled or given to another worker. Not an Exception, so that no body swallows it."""


class Run:
    """One attempt at a job, as its body sees it."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.job_id = job.id
        self.experiment_id = job.experiment_id
        self.actor_id = job.actor_id
        #: Stored with the job when it finishes. May be set inside `finishing`.
        self.result: Any = None
        self.finished = False
        self._follower: tuple[str, dict[str, Any]] | None = None

    def progress(self, fraction: float, message: str = "") -> None:
        if not self.finished:
            self._update(progress=min(max(fraction, 0), 1), message=message)

    def follow_with(self, name: str, /, **arguments: Any) -> None:
        """Go on with another body once this one has finished, so that the job ends only when that one has."""
        if self.finished:
            raise RuntimeError("Call follow_with() before or inside finishing().")
        self._follower = name, arguments

    @contextmanager
    def finishing(self, result: Any = None) -> Iterator[None]:
        """The transaction in which the body saves its records. It holds the experiment's lock."""
        if result is not None:
            self.result = result
        with transaction.atomic():
            chain.lock(self.experiment_id)
            # This also locks the row, so the job cannot be cancelled or swept from here on.
            self._update(progress=1)
            yield
            self._update(**self._outcome())
        self.finished = True

    def _outcome(self) -> dict[str, Any]:
        result = {} if self.result is None else {"result": actions.as_json(self.result)}
        if self._follower:
            return result | actions.queued(*self._follower)
        return result | {"state": Job.State.DONE, "progress": 1, "message": "", "finished_at": Now()}

    def _update(self, **fields: Any) -> None:
        if not leases.held(self.job).update(**fields):
            raise Superseded


def execute(job: Job, *, reraise: bool = False) -> None:
    try:
        _run_body(Run(job))
    except Superseded:
        log.info("The job is no longer this worker's", extra={"job": job.id})
    except Exception as error:
        if isinstance(error, InputError) or getattr(error, "safe_to_show", False):
            leases.fail(job, str(error) or _reason(error))
            return
        log.exception("The job %s crashed", job.name, extra={"job": job.id})
        if reraise:
            raise
        if isinstance(error, OperationalError | InterfaceError) and not disk_is_full(error):
            leases.interrupt(leases.held(job))
        else:
            leases.fail(job, _reason(error))


def run_queued(*, reraise: bool = False) -> list[Job]:
    """Run every waiting job to its end in this process, with no limits. `reraise` lets unexpected errors through."""
    ran = []
    while job := leases.claim(leases.waiting()):
        execute(job, reraise=reraise)
        ran.append(job.pk)
    return list(Job.objects.filter(pk__in=ran))


def disk_is_full(error: BaseException | None) -> bool:
    """As the system, SQLite or PostgreSQL reports it."""
    cause = error and error.__cause__
    return (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        or getattr(cause, "sqlite_errorname", None) == "SQLITE_FULL"
        or getattr(cause, "sqlstate", None) == "53100"
    )


def _run_body(run: Run) -> None:
    definitions()[run.job.name].body(run, **run.job.arguments)
    if not run.finished:
        with run.finishing():
            pass


def _reason(error: Exception) -> str:
    """Never the error's own text: libraries quote the cells that they stumble on, and those may be sealed."""
    if isinstance(error, MemoryError):
        return "The job ran out of memory."
    if disk_is_full(error):
        return "The server's disk is full. Try again when space has been freed."
    return f"The job stopped on an unexpected error ({type(error).__name__}). The server's log says where."
