"""Everything up to the freeze, so that a registration can be scripted."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal
from urllib.parse import quote

import pandas as pd

from foldlock.client.answers import Audit, Proposal
from foldlock.client.connection import API_ROOT, Connection, Json
from foldlock.client.errors import FoldlockError
from foldlock.client.frames import Rows, as_file


class Registration:
    """Methods that write a document fill its blanks. They replace what is there only with `overwrite=True`."""

    def __init__(self, api: Connection, about: Json) -> None:
        self.api, self.id, self.title = api, about["id"], about["title"]
        self.path = f"experiments/{self.id}/"
        #: Its page in the browser.
        self.url = f"{api.url}/{self.path}"

    def __repr__(self) -> str:
        return f"Experiment({self.title!r}, {self.url})"

    def add_member(self, username: str, role: Literal["owner", "analyst", "reviewer", "viewer"]) -> Json:
        return self.api.post(f"{self.path}members/", {"username": username, "role": role})

    def describe_task(self, *, overwrite: bool = False, **fields: Any) -> Json:
        """Write the task card: `decision`, `row`, `prediction_time` and more."""
        return self._write("task-card/", fields, overwrite)

    def define_target(self, *, overwrite: bool = False, **fields: Any) -> Json:
        """Write the target contract: `name`, `definition`, `type` and more."""
        return self._write("target-contract/", fields, overwrite)

    def upload(
        self,
        rows: Rows,
        roles: Mapping[str, str | Sequence[str]] | None = None,
        *,
        purpose: Literal["table", "rows", "test", "labels", "lookup"] = "table",
        **settings: Any,
    ) -> Audit:
        """Upload a file or a DataFrame, and wait for its audit. `settings` such as `encoding` say how to read it."""
        fields = {"roles": roles and dict(roles), "purpose": purpose, **settings}
        with as_file(rows, "table") as (name, file):
            accepted = self.api.upload(f"{self.path}datasets/", "file", name, file, fields)
        self.api.finish(accepted)
        return self.audit()

    def audit(self) -> Audit:
        """The latest audit. If a change has made another due, this waits for it."""
        self._settle()
        return Audit(self.api.get(f"{self.path}audit/"))

    def reserve(self, strategy: str | None = None, **design: Any) -> Json:
        """Reserve the final test, for good: by default from the partition column, or a fraction that fits the claim."""
        self.api.finish(self.api.post(f"{self.path}final-test/reserve/", {"strategy": strategy, **design}))
        return self.api.get(f"{self.path}final-test/reserve/")

    def save_folds(self, strategy: str | None = None, **design: Any) -> Json:
        self.api.finish(self.api.post(f"{self.path}folds/", {"strategy": strategy, **design}))
        return next(self.api.every(f"{self.path}folds/", limit=1))

    def add_predictors(self, rationales: Mapping[str, str], *, overwrite: bool = False) -> Json:
        """Declare that these columns are known at prediction time, and why each should help.

        They become eligible and join the primary feature set.
        """
        body = {"known": list(rationales), "rationales": dict(rationales), "revision": self._revision(overwrite)}
        return self.api.post(f"{self.path}register/from-table/", body)

    def import_predictors(self, register: Rows | Sequence[Mapping[str, Any]], *, overwrite: bool = False) -> Json:
        """Write whole entries, all or none, with the fields of predictor_hypotheses.csv."""
        rows = pd.DataFrame(register) if isinstance(register, list | tuple) else register
        with as_file(rows, "register") as (name, file):
            fields = {"revision": self._revision(overwrite)}
            return self.api.upload(f"{self.path}register/import/", "file", name, file, fields)

    def save_feature_set(self, name: str, predictors: Sequence[str], *, overwrite: bool = False, **fields: Any) -> Json:
        """The first set is the primary one, unless another is saved with `primary=True`."""
        fields["predictors"] = list(predictors)
        if any(each["name"] == name for each in self.api.every(f"{self.path}feature-sets/")):
            return self._write(f"feature-sets/{quote(name, safe='')}/", fields, overwrite)
        return self.api.post(f"{self.path}feature-sets/", {"name": name, **fields})

    def draft_plan(self, *, overwrite: bool = False, **fields: Any) -> Json:
        """Write the plan's draft: `baseline`, `metric`, `candidates`, `budget` and more."""
        return self._write("plan/draft/", fields, overwrite)

    def submit_plan(self, *, wait: bool = False, **amendment: Any) -> Proposal:
        """Send the plan for approval, which freezes it. This makes its declaration in your name."""
        self._settle()
        return self._proposed(self.api.post(f"{self.path}plan/submit/", amendment), wait)

    def _proposed(self, proposal: Json, wait: bool) -> Proposal:
        path = f"{self.path}proposals/{proposal['id']}/"
        if wait and proposal["state"] == "pending":
            self.api.say(f"Waiting for a reviewer: {self.api.url}/{path}")
            proposal = next(each for each in self.api.polling(path) if each["state"] != "pending")
        if wait and proposal["state"] != "approved":
            comments = [review["comment"] for review in proposal["reviews"][-1:]]
            raise FoldlockError(f"“{proposal['title']}” was {proposal['state']}.", {"reasons": comments})
        return Proposal(proposal, url=f"{self.api.url}/{path}")

    def _write(self, document: str, fields: Json, overwrite: bool) -> Json:
        version = {"version": self.api.get(self.path + document)["version"]} if overwrite else {}
        return self.api.send("PATCH", self.path + document, json=version | fields)

    def _revision(self, overwrite: bool) -> int | None:
        return self.api.get(f"{self.path}register/")["revision"] if overwrite else None

    def _settle(self) -> None:
        """Wait until the table and its audit have caught up with the last change."""
        for job in self.api.get(f"{self.path}jobs/", limit=20)["results"]:
            if job["name"] == "refresh" and job["state"] in ("queued", "running"):
                self.api.finish({"job": f"{API_ROOT}{self.path}jobs/{job['id']}/"})
