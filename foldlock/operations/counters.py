"""The cache in which a server without Redis counts sign-ins and API calls. A limit must hold across its processes."""

from typing import Any

from django.core.cache.backends.base import DEFAULT_TIMEOUT, BaseCache
from django.core.cache.backends.locmem import LocMemCache

from foldlock.operations.relay import in_first_process

_memory = LocMemCache("counters", {"OPTIONS": {"MAX_ENTRIES": 100_000}})


def _ask(method: str, *arguments: Any) -> Any:
    return getattr(_memory, method)(*arguments)


class FirstProcessCache(BaseCache):
    def __init__(self, location: str, params: dict[str, Any]) -> None:
        super().__init__(params)

    def get(self, key: str, default: Any = None, version: int | None = None) -> Any:
        # The default may be a sentinel, which would come back as a copy.
        return in_first_process(_ask, "get_many", [key], version).get(key, default)

    def set(self, key: str, value: Any, timeout: Any = DEFAULT_TIMEOUT, version: int | None = None) -> None:
        in_first_process(_ask, "set", key, value, self._seconds(timeout), version)

    def add(self, key: str, value: Any, timeout: Any = DEFAULT_TIMEOUT, version: int | None = None) -> bool:
        return in_first_process(_ask, "add", key, value, self._seconds(timeout), version)

    def incr(self, key: str, delta: int = 1, version: int | None = None) -> int:
        return in_first_process(_ask, "incr", key, delta, version)

    def delete(self, key: str, version: int | None = None) -> bool:
        return in_first_process(_ask, "delete", key, version)

    def clear(self) -> None:
        in_first_process(_ask, "clear")

    def _seconds(self, timeout: Any) -> float | None:
        return self.default_timeout if timeout is DEFAULT_TIMEOUT else timeout
