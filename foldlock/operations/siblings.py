"""More web processes on the same listener, since a process runs Python on one core however many threads it has."""

import logging
import multiprocessing
import os
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection

from foldlock.operations import relay

log = logging.getLogger(__name__)

Serve = Callable[[socket.socket], None]

RESTART_SECONDS = 1
STOP_SECONDS = 8

# A fork would copy this process's database connections, and the locks that its threads hold.
_spawning = multiprocessing.get_context("spawn")


@contextmanager
def running(count: int, serve: Serve, listener: socket.socket) -> Iterator[None]:
    """Keep this many processes in `serve(listener)` for the length of the block, replacing any that dies."""
    stopping = threading.Event()
    for _ in range(count):
        threading.Thread(target=_keep_one, args=[serve, listener, stopping], name="sibling", daemon=True).start()
    try:
        yield
    finally:
        stopping.set()
        _stop_all()


def _keep_one(serve: Serve, listener: socket.socket, stopping: threading.Event) -> None:
    while not stopping.is_set():
        try:
            _see_through(serve, listener)
        except OSError:
            log.exception("A web process could not be started")
        if not stopping.wait(RESTART_SECONDS):
            log.error("A web process has died, and is being replaced")


def _see_through(serve: Serve, listener: socket.socket) -> None:
    ours, theirs = _spawning.Pipe()
    with ours:
        with theirs:
            _spawning.Process(target=_live, args=[serve, listener, theirs], daemon=True).start()
        relay.answer(ours)


def _stop_all() -> None:
    """Each has a moment to finish the requests in hand."""
    processes = multiprocessing.active_children()
    for process in processes:
        process.terminate()
    for process in processes:
        process.join(STOP_SECONDS)
        process.kill()


def _live(serve: Serve, listener: socket.socket, first: Connection) -> None:
    # Ctrl-C reaches the whole process group, and the first process stops the others in good order.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_first, daemon=True).start()
    relay.connect(first)
    serve(listener)


def _end_with_first() -> None:
    """A process that outlived a killed server would keep its port."""
    first = multiprocessing.parent_process()
    assert first
    first.join()
    os._exit(0)
