from collections.abc import Mapping
from typing import Any


class FoldlockError(Exception):
    """A call failed. If the server refused it, `status`, `reasons` and `problem` are what it said."""

    def __init__(self, message: str, problem: Mapping[str, Any] | None = None) -> None:
        super().__init__(message)
        self.message, self.problem = message, dict(problem or {})
        self.status: int | None = self.problem.get("status")
        self.reasons: list[str] = [*self.problem.get("reasons", ()), *map(_clash, self.problem.get("differences", ()))]

    def __str__(self) -> str:
        return "\n".join([self.message, *(f"- {reason}" for reason in self.reasons)])

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows. The frames inside the client would only bury the reasons."""
        return f"{type(self).__name__}: {self}".splitlines()


class LockedError(FoldlockError):
    """The seal stands in the way."""


class AwaitingReviewError(FoldlockError):
    """The change was sent to a reviewer, and takes effect once it is approved."""


class JobError(FoldlockError):
    """The server accepted the work, and could not finish it."""


def _clash(difference: Mapping[str, Any]) -> str:
    label, before, after = (difference[name] for name in ("label", "before", "after"))
    return f"{label} is {before!r} on the server. To replace it with {after!r}, pass overwrite=True."
