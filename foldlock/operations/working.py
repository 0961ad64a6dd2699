"""A Celery worker, inside the web process or on its own."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from foldlock.celery import app
from foldlock.operations.storage import clear_leftovers
from registry.jobs.actions import WAKE
from registry.jobs.worker import Worker


@contextmanager
def working(slots: Mapping[str, int], heartbeat: Path | None = None) -> Iterator[None]:
    """Run jobs in the background for the length of the block."""
    worker = Worker(slots, heartbeat)

    @app.task(name=WAKE, shared=False)
    def work(queue: str) -> None:
        worker.work(queue)

    controller = app.WorkController(
        pool_cls="threads",
        # One thread more than there are slots, so that a message for a free queue is always heard.
        concurrency=sum(worker.slots.values()) + 1,
        queues=list(worker.slots),
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    clear_leftovers()
    worker.start()
    threading.Thread(target=controller.start, name="celery", daemon=True).start()
    try:
        yield
    finally:
        worker.stop()
