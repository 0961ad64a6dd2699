"""Calls that are carried out in a server's first process. Without Redis, that is where counters and wake-ups meet."""

import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

_first: Connection | None = None
_turn = threading.Lock()


def connect(first: Connection) -> None:
    global _first
    _first = first


def in_first_process[T](function: Callable[..., T], *arguments: Any) -> T:
    """Return or raise what the function does there. It, its arguments and its outcome must pickle."""
    if _first is None:
        return function(*arguments)
    with _turn:
        _first.send((function, arguments))
        result, error = _first.recv()
    if error:
        raise error
    return result


def answer(sibling: Connection) -> None:
    """Carry out another process's calls until it ends."""
    with suppress(EOFError, OSError):
        while True:
            sibling.send(_outcome(*sibling.recv()))


def _outcome(function: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[Any, Exception | None]:
    try:
        return function(*arguments), None
    except Exception as error:
        return None, error
