"""Taking jobs from their queues and watching over the processes that run them."""

import logging
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import close_old_connections, connection

from registry.jobs import leases
from registry.jobs.models import Job
from registry.jobs.processes import Child, Pool
from registry.jobs.registry import definitions

log = logging.getLogger("registry.jobs")

WATCH_SECONDS = 0.1
SWEEP_SECONDS = 1
RENEW_SECONDS = 3


class Worker:
    """Each queue has slots of its own, so that one kind of job never waits for another."""

    def __init__(self, slots: Mapping[str, int], heartbeat: Path | None = None) -> None:
        self.slots = {queue: count for queue, count in slots.items() if count > 0}
        self._free = {queue: threading.Semaphore(count) for queue, count in self.slots.items()}
        self._heartbeat = heartbeat
        self._pool = Pool()
        self._stopping = threading.Event()

    def start(self) -> None:
        self._pool.keep_one_warm()
        threading.Thread(target=self._sweep, name="sweeper", daemon=True).start()

    def stop(self) -> None:
        """Hand running jobs back to their queues, and wait until that is done."""
        if self._stopping.is_set():
            return
        self._stopping.set()
        for queue, count in self.slots.items():
            for _ in range(count):
                self._free[queue].acquire(timeout=5)
        self._pool.close()

    def work(self, queue: str) -> None:
        """Run the queue's jobs until none waits. With no slot free, those at work will get to them."""
        if not self._free[queue].acquire(blocking=False):
            return
        with _surviving_errors():
            try:
                while not self._stopping.is_set() and (job := leases.claim(leases.waiting().filter(queue=queue))):
                    self._run(job)
            finally:
                self._free[queue].release()
                connection.close()

    def _sweep(self) -> None:
        """Recover the jobs of dead workers, and start those whose message was lost or went to a busy worker."""
        while not self._stopping.wait(SWEEP_SECONDS):
            with _surviving_errors():
                leases.sweep()
                if self._heartbeat:
                    self._heartbeat.touch()
                for queue in self.slots:
                    if leases.waiting().filter(queue=queue).exists():
                        threading.Thread(target=self.work, args=[queue], daemon=True).start()
        connection.close()

    def _run(self, job: Job) -> None:
        if job.name not in definitions():
            leases.fail(job, "The worker does not know this kind of job. It may need upgrading.")
            return
        log.info("The job %s started", job.name, extra={"job": job.id})
        child = self._pool.take()
        try:
            child.begin(job)
            self._watch(job, child)
        except BaseException:
            child.kill()
            raise
        finally:
            self._pool.give_back(child)
        if self._stopping.is_set():
            leases.hand_back(job)
        else:
            self._pool.keep_one_warm()
            leases.interrupt(leases.held(job))
        log.info("The job %s ended", job.name, extra={"job": job.id})

    def _watch(self, job: Job, child: Child) -> None:
        began = renewed = time.monotonic()
        while not child.wait(WATCH_SECONDS):
            now = time.monotonic()
            if reason := _limit_passed(job, child, now - began):
                child.kill()
                leases.fail(job, reason)
            elif self._stopping.is_set():
                child.kill()
            elif now - renewed > min(RENEW_SECONDS, settings.JOB_LEASE_SECONDS / 4):
                renewed = now
                self._pool.keep_one_warm()
                if not _still_held(job):
                    child.kill()


def _limit_passed(job: Job, child: Child, seconds: float) -> str | None:
    time_limit = definitions()[job.name].time_limit * settings.JOB_TIME_FACTOR
    if seconds > time_limit:
        return f"The job was stopped at its time limit of {time_limit:,g} seconds."
    if child.memory_mib() > settings.JOB_MEMORY_MIB:
        return f"The job was stopped at this server's memory limit of {settings.JOB_MEMORY_MIB:,} MiB."
    return None


def _still_held(job: Job) -> bool:
    """While the database is away the job goes on: it can finish only if it is still ours when that returns."""
    with suppress(DatabaseError):
        close_old_connections()
        return leases.renew(job)
    return True


@contextmanager
def _surviving_errors() -> Iterator[None]:
    try:
        close_old_connections()
        yield
    except Exception:
        log.exception("The worker could not reach its jobs, and will try again")
