"""The ways in which an action says no. Pages and the API both show the message, and any reasons."""

from collections.abc import Iterable


class Refused(Exception):  # noqa: N818
    status = 400
    safe_to_show = True

    def __init__(self, message: str, *, reasons: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.message = message
        self.reasons = list(reasons)

    def __str__(self) -> str:
        return " ".join([self.message, *self.reasons])


class Forbidden(Refused):
    """This person may not do it."""

    status = 403


class Blocked(Refused):
    """Nobody may do it in the present state."""

    status = 409


class Locked(Refused):
    """The seal stands in the way."""

    status = 423


class Unavailable(Refused):
    """A service that it needs is away."""

    status = 503


def enforce(refusal: Refused | None) -> None:
    """Raise what a `why_not…` policy answered. Pages ask the same policy whether to show the button."""
    if refusal:
        raise refusal
