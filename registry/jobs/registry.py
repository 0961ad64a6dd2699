"""Job bodies by name. Each app declares its own in `tasks.py`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Literal

from django.utils.module_loading import autodiscover_modules

Queue = Literal["audits", "fits", "releases"]


@dataclass(frozen=True)
class Definition:
    body: Callable[..., None]
    queue: Queue
    time_limit: float


_definitions: dict[str, Definition] = {}


def job[Body: Callable[..., None]](name: str, *, queue: Queue, time_limit: float) -> Callable[[Body], Body]:
    """Declare `body(run, **arguments)`. It can be started more than once, so it writes only in `run.finishing()`."""

    def register(body: Body) -> Body:
        _definitions[name] = Definition(body, queue, time_limit)
        return body

    return register


@cache
def definitions() -> dict[str, Definition]:
    autodiscover_modules("tasks")
    return _definitions
