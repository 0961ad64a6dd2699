"""Pre-register machine-learning experiments. `Client` talks to a Foldlock server from a script or notebook."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from foldlock.client import Client

__all__ = ["Client"]


def __getattr__(name: str) -> Any:
    """The server and the commands import this package too, and have no use for the client."""
    if name == "Client":
        from foldlock.client import Client

        return Client
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
