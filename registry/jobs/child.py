"""The process in which job bodies run. It reads a line for each job and answers with a line when that has ended."""

import gc
import os
import signal
import sys
import threading
import warnings
from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue

import django
import psutil
import pyarrow as pa
from django.db import close_old_connections

lazy from registry.jobs.models import Job
lazy from registry.jobs.registry import definitions
lazy from registry.jobs.running import execute, log

#: Loaded while nobody is waiting.
WARM = ("pyarrow.csv", "pyarrow.parquet", "pandas", "scipy.spatial", "sklearn.linear_model", "sklearn.ensemble")


def main() -> None:
    # On Windows, Ctrl-C reaches every process of a console.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _yield_to_pages()
    orders: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=[orders], daemon=True).start()
    answers = _silence_libraries()
    django.setup()
    _serve(orders, answers)


def _yield_to_pages() -> None:
    """Where the site and its jobs share a machine, a page should not wait its turn behind an audit."""
    # A worker that was started at a lower priority still may not raise its child's.
    with suppress(psutil.AccessDenied):
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 15))


def _listen(orders: SimpleQueue[bytes]) -> None:
    """Standard input closes when the worker dies, and then nothing may be left running."""
    for line in os.fdopen(sys.stdin.fileno(), "rb", buffering=0):
        orders.put(line)
    os._exit(0)


def _silence_libraries() -> int:
    """What they print or warn about can quote sealed cells. Returns the descriptor that leads to the worker."""
    warnings.showwarning = lambda *arguments, **options: None
    answers = os.dup(sys.stdout.fileno())
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return answers


def _serve(orders: SimpleQueue[bytes], answers: int) -> None:
    definitions()
    while order := _next_order(orders):
        job_id, attempt = order.decode().split()
        try:
            close_old_connections()
            if job := Job.objects.filter(pk=job_id, attempt=int(attempt), state=Job.State.RUNNING).first():
                execute(job)
        except BaseException:
            log.exception("The job's outcome could not be recorded", extra={"job": job_id})
        _give_memory_back()
        os.write(answers, b"\n")


def _next_order(orders: SimpleQueue[bytes]) -> bytes:
    for name in WARM:
        if name not in sys.modules and orders.empty():
            import_module(name)
            # What was imported is never garbage, and looking through it would slow every collection.
            gc.freeze()
    return orders.get()


def _give_memory_back() -> None:
    """Arrow keeps what a large table freed. A child that stayed that large would be replaced by a cold one."""
    gc.collect()
    pa.default_memory_pool().release_unused()


if __name__ == "__main__":
    main()
