"""Pre-register machine-learning experiments. `Client` talks to a Foldlock server from a script or notebook."""

# The server and the commands import this package too, and have no use for the client.
lazy from foldlock.client import Client

__all__ = ["Client"]
