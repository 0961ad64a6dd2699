"""The Python client. It imports no Django, and loads pandas only when an experiment is opened."""

import os
from typing import Any, Self
from uuid import UUID

from foldlock.client.connection import Connection, Json
from foldlock.client.errors import AwaitingReviewError, FoldlockError, JobError, LockedError
lazy from foldlock.client.experiment import Experiment

__all__ = ["AwaitingReviewError", "Client", "FoldlockError", "JobError", "LockedError"]


class Client:
    """A Foldlock server, as one account. `url` and `token` default to FOLDLOCK_URL and FOLDLOCK_TOKEN."""

    def __init__(self, url: str | None = None, token: str | None = None, *, progress: bool = True) -> None:
        url, token = url or os.environ.get("FOLDLOCK_URL"), token or os.environ.get("FOLDLOCK_TOKEN")
        if not (url and token):
            raise FoldlockError("Give the server's address and an API token, or set FOLDLOCK_URL and FOLDLOCK_TOKEN.")
        self.api = Connection(url, token, shows_progress=progress)

    def __repr__(self) -> str:
        return f"Client({self.api.url!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: Any) -> None:
        self.api.close()

    def experiment(self, id: str | UUID) -> Experiment:
        """Open an experiment by its ID, which is in the address of each of its pages."""
        try:
            return self._opened(self.api.get(f"experiments/{UUID(str(id))}/"))
        except ValueError:
            raise FoldlockError(f"“{id}” is not an experiment's ID. Copy it from the address of its page.") from None

    def experiments(self) -> list[Experiment]:
        return [self._opened(about) for about in self.api.every("experiments/")]

    def create_experiment(self, title: str, claim: str, *, self_review: bool = False) -> Experiment:
        """`claim` is new-row, new-group, new-site, new-region or future."""
        return self._opened(self.api.post("experiments/", {"title": title, "claim": claim, "self_review": self_review}))

    def _opened(self, about: Json) -> Experiment:
        return Experiment(self.api, about)
