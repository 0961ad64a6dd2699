"""Values that checks share are worked out once, by whichever thread asks first."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any


class Memo:
    def __init__(self) -> None:
        self._values: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, Lock] = {}

    def get[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._locks.setdefault(key, Lock()):
            if key not in self._values:
                self._values[key] = compute()
            return self._values[key]


class once[T]:  # noqa: N801
    """Like `functools.cached_property`, but a second thread waits for the value instead of working it out again."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute

    def __get__(self, instance: Any, owner: type) -> T:
        name, state = self._compute.__name__, vars(instance)
        state[name] = state.setdefault("_memo", Memo()).get(name, lambda: self._compute(instance))
        return state[name]
