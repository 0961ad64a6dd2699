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
    """Keep this many processes in `serve(listener)` for the length of the block."""
    siblings = Siblings(serve, listener)
    try:
        for _ in range(count):
            threading.Thread(target=siblings.keep_one, name="sibling", daemon=True).start()
        yield
    finally:
        siblings.stop()


class Siblings:
    def __init__(self, serve: Serve, listener: socket.socket) -> None:
        self._serve, self._listener = serve, listener
        self._starting = threading.Lock()
        self._stopping = threading.Event()

    def keep_one(self) -> None:
        """Start a process, carry out its calls, and replace it whenever it dies."""
        while not self._stopping.is_set():
            try:
                with self._start() as pipe:
                    relay.answer(pipe)
            except OSError:
                log.exception("A web process could not be started")
            if not self._stopping.wait(RESTART_SECONDS):
                log.error("A web process has died, and is being replaced")

    def stop(self) -> None:
        """Each has a moment to finish the requests in hand."""
        with self._starting:
            self._stopping.set()
        processes = multiprocessing.active_children()
        for process in processes:
            process.terminate()
        for process in processes:
            process.join(STOP_SECONDS)
            process.kill()

    def _start(self) -> Connection:
        ours, theirs = _spawning.Pipe()
        with self._starting, theirs:
            if not self._stopping.is_set():
                _spawning.Process(target=_live, args=[self._serve, self._listener, theirs], daemon=True).start()
        return ours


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
