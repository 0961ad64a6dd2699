"""Everything up to the freeze, so that a registration can be scripted."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal
from urllib.parse import quote

import pandas as pd

from foldlock.client.answers import Audit, Document, Folds, Proposal, Reservation, Status
from foldlock.client.connection import API_ROOT, Connection, Json
from foldlock.client.errors import AwaitingReviewError, FoldlockError
from foldlock.client.frames import Rows, as_file
from foldlock.client.provenance import as_settings


class Registration:
    """Methods that write a document fill its blanks. They replace what is there only with `overwrite=True`.

    A notebook is run from the top many times, so asking again for what has been done returns what is there.
    """

    def __init__(self, api: Connection, about: Json) -> None:
        self.api, self.id, self.title = api, about["id"], about["title"]
        self.path = f"experiments/{self.id}/"
        #: Its page in the browser.
        self.url = f"{api.url}/{self.path}"

    def __repr__(self) -> str:
        return f"Experiment({self.title!r}, {self.url})"

    def status(self) -> Status:
        """The verdict, how each step stands, and which comes next."""
        self._settle()
        return Status(self.api.get(f"{self.path}steps/"), verdict=self._verdict(), url=self.url)

    def add_member(self, username: str, role: Literal["owner", "analyst", "reviewer", "viewer"]) -> Json:
        for member in self.api.every(f"{self.path}members/"):
            if (member["username"], member["role"]) == (username, role):
                return member
        return self.api.post(f"{self.path}members/", {"username": username, "role": role})

    def describe_task(self, *, overwrite: bool = False, **fields: Any) -> Document:
        """Write the task card: `decision`, `row`, `prediction_time` and more."""
        return self._write("task-card/", fields, overwrite)

    def define_target(self, *, overwrite: bool = False, **fields: Any) -> Document:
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
        if proposal := (self.api.finish(accepted)["result"] or {}).get("proposal"):
            waiting = self._proposed(self.api.get(f"{self.path}proposals/{proposal}/"), wait=False)
            raise AwaitingReviewError(f"These roles need a second person. {waiting!r}")
        return self.audit()

    def audit(self) -> Audit:
        """The latest audit. If a change has made another due, this waits for it."""
        self._settle()
        return Audit(self.api.get(f"{self.path}audit/"), url=f"{self.url}audit/")

    def decide(
        self, action: str, evidence: str, *, finding: Json | None = None, wait: bool = False, **decision: Any
    ) -> Proposal:
        """Propose to exclude, reinstate, correct, recode or assign: the rows of a `finding`, or these `ids`."""
        rows = {"selection": finding["selection"]} if finding and finding["selection"] else {}
        body = {"action": action, "evidence": evidence, **rows, **decision}
        return self._proposed(self.api.post(f"{self.path}decisions/", body), wait)

    def accept_warning(self, check: str, reason: str, *, wait: bool = False) -> list[Proposal]:
        """Propose to accept what this check warns of, in the latest audit."""
        audit = self.audit()
        if not any(finding["check"] == check for finding in audit["findings"]):
            raise FoldlockError(f"The latest audit has no finding of the check “{check}”.")
        numbers = [finding["number"] for finding in (*audit.errors, *audit.warnings) if finding["check"] == check]
        paths = [f"{self.path}audit/{audit['number']}/findings/{number}/acceptance/" for number in numbers]
        sent = [self.api.post(path, {"reason": reason}) for path in paths]
        return [self._proposed(proposal, wait) for proposal in sent]

    def reserve(self, strategy: str | None = None, **design: Any) -> Reservation:
        """Reserve the final test, for good: by default from the partition column, or a fraction that fits the claim."""
        path, wanted = f"{self.path}final-test/reserve/", as_settings({"strategy": strategy, **design}) or {}
        if not self._is_reserved_as(self.api.get(path)["design"], wanted):
            self.api.finish(self.api.post(path, wanted))
        return Reservation(self.api.get(path), url=f"{self.url}folds/")

    def save_folds(self, strategy: str | None = None, **design: Any) -> Folds:
        self.api.finish(self.api.post(f"{self.path}folds/", {"strategy": strategy, **design}))
        return Folds(next(self.api.every(f"{self.path}folds/", limit=1)), url=f"{self.url}folds/")

    def add_predictors(self, rationales: Mapping[str, str], *, overwrite: bool = False) -> Document:
        """Declare that these columns are known at prediction time, and why each should help.

        They become eligible and join the primary feature set, which is returned.
        """
        body = {"known": list(rationales), "rationales": dict(rationales), "revision": self._revision(overwrite)}
        self.api.post(f"{self.path}register/from-table/", body)
        return Document(next(self.api.every(f"{self.path}feature-sets/", limit=1), {"version": 0}))

    def reject_predictors(self, reasons: Mapping[str, str]) -> Json:
        """Record why each of these must not be used. They leave every feature set."""
        entries = [{"predictor": name, "status": "rejected", "reason": why} for name, why in reasons.items()]
        return self.import_predictors(entries, overwrite=True)

    def import_predictors(self, register: Rows | Sequence[Mapping[str, Any]], *, overwrite: bool = False) -> Json:
        """Write whole entries, all or none, with the fields of predictor_hypotheses.csv."""
        rows = pd.DataFrame(register) if isinstance(register, list | tuple) else register
        with as_file(rows, "register") as (name, file):
            fields = {"revision": self._revision(overwrite)}
            return self.api.upload(f"{self.path}register/import/", "file", name, file, fields)

    def save_feature_set(
        self, name: str, predictors: Sequence[str], *, overwrite: bool = False, **fields: Any
    ) -> Document:
        """The first set is the primary one, unless another is saved with `primary=True`."""
        fields["predictors"] = list(predictors)
        if any(each["name"] == name for each in self.api.every(f"{self.path}feature-sets/")):
            return self._write(f"feature-sets/{quote(name, safe='')}/", fields, overwrite)
        return Document(self.api.post(f"{self.path}feature-sets/", {"name": name, **fields}))

    def draft_plan(self, *, overwrite: bool = False, **fields: Any) -> Document:
        """Write the plan's draft: `baseline`, `metric`, `candidates`, `budget` and more."""
        return self._write("plan/draft/", fields, overwrite)

    def submit_plan(self, *, wait: bool = False, **amendment: Any) -> Proposal:
        """Send the plan for approval, which freezes it. This makes its declaration in your name."""
        self._settle()
        plan = self.api.get(f"{self.path}plan/")
        if plan["version"] and not (plan["drift"] or amendment):
            *_, in_force = self.api.every(f"{self.path}proposals/", kind="plan", state="approved")
            return self._proposed(in_force, wait)
        return self._proposed(self.api.post(f"{self.path}plan/submit/", amendment), wait)

    def _verdict(self) -> Json:
        return self.api.get(f"{self.path}verdict/")

    def _is_reserved_as(self, design: Json, wanted: Json) -> bool:
        """With rows that have no side yet, the same request asks for a new round."""
        if not (design and all(design.get(name) == value for name, value in wanted.items())):
            return False
        self._settle()
        return not next(self.api.every(f"{self.path}table/versions/", limit=1))["reconciliation"]["unassigned"]

    def _proposed(self, proposal: Json, wait: bool) -> Proposal:
        path = f"{self.path}proposals/{proposal['id']}/"
        if wait and proposal["state"] == "pending":
            self.api.say(f"Waiting for a reviewer: {self.api.url}/{path}")
            proposal = next(each for each in self.api.polling(path) if each["state"] != "pending")
        if wait and proposal["state"] != "approved":
            comments = [review["comment"] for review in proposal["reviews"][-1:]]
            raise FoldlockError(f"“{proposal['title']}” was {proposal['state']}.", {"reasons": comments})
        return Proposal(proposal, url=f"{self.api.url}/{path}")

    def _write(self, document: str, fields: Json, overwrite: bool) -> Document:
        version = {"version": self.api.get(self.path + document)["version"]} if overwrite else {}
        return Document(self.api.send("PATCH", self.path + document, json=version | fields))

    def _revision(self, overwrite: bool) -> int | None:
        return self.api.get(f"{self.path}register/")["revision"] if overwrite else None

    def _settle(self) -> None:
        """Wait until the table and its audit have caught up with the last change."""
        for job in self.api.get(f"{self.path}jobs/", limit=20)["results"]:
            if job["name"] == "refresh" and job["state"] in ("queued", "running"):
                self.api.finish({"job": f"{API_ROOT}{self.path}jobs/{job['id']}/"})
