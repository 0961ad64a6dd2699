"""One experiment taken along the whole path through the REST API, with a stopwatch on each step."""

import io
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx
import pandas as pd

from benchmarks.site import Site, body, finish, new_experiment, upload

CARD = {"decision": "Where to survey", "row": "One visit", "prediction_time": "Before the visit"}
CONTRACT = {"name": "target", "definition": "A synthetic measure", "type": "regression"}


class Walk:
    def __init__(self, site: Site, team: str = "") -> None:
        """`team` starts the names of its two accounts."""
        self.analyst, self.reviewer = site.api(f"{team}owner"), site.api(f"{team}reviewer")
        self.experiment = new_experiment(self.analyst, claim="new-group")
        self.seconds: dict[str, float] = {}
        self.post("members/", username=f"{team}reviewer", role="reviewer")
        body(self.analyst.patch(f"{self.experiment}/task-card/", json=CARD))
        body(self.analyst.patch(f"{self.experiment}/target-contract/", json=CONTRACT))

    @contextmanager
    def timed(self, step: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self.seconds[step] = time.perf_counter() - began

    def get(self, path: str, **query: Any) -> httpx.Response:
        return self.analyst.get(f"{self.experiment}/{path}", params=query).raise_for_status()

    def post(self, path: str, **sent: Any) -> Any:
        return self.outcome(self.analyst.post(f"{self.experiment}/{path}", json=sent))

    def outcome(self, answer: httpx.Response) -> Any:
        """The answer, once any job that it started is done."""
        return finish(self.analyst, answer) if answer.status_code == 202 else body(answer)

    def approve(self, proposal: dict[str, Any]) -> None:
        verdict = {"outcome": "approved", "checksum": proposal["checksum"]}
        body(self.reviewer.post(f"{self.experiment}/proposals/{proposal['id']}/reviews/", json=verdict))
        self.settle()

    def settle(self) -> None:
        while any(job["state"] in ("queued", "running") for job in self.get("jobs/", limit=10).json()["results"]):
            time.sleep(0.02)

    def vouch_for(self, columns: list[str]) -> None:
        self.post("register/from-table/", known=columns, rationales=dict.fromkeys(columns, "It was planted"))

    def prepare(self, path: Path, rows: int) -> None:
        self.settle()
        finish(self.analyst, upload(self.analyst, self.experiment, path))
        keys = list(range(1, rows // 10 + 1))
        with self.timed("Propose to exclude a tenth of the rows"):
            proposal = self.post("decisions/", action="exclude", keys=keys, reason="outside_domain", evidence="Flood")
        with self.timed("Approve that, rebuild, audit"):
            self.approve(proposal)
        with self.timed("Reserve the test, rebuild, audit"):
            self.post("final-test/reserve/", strategy="imported")
        self.settle()
        columns = self.get("audit/").json()["columns"]
        with self.timed("Register the predictors, audit"):
            self.vouch_for([column["name"] for column in columns if column["role"] == "predictor"])
            self.settle()
        with self.timed("Save group folds, audit"):
            self.post("folds/", strategy="group", folds=4)

    def freeze(self) -> None:
        report = self.get("audit/").json()
        for finding in (finding for finding in report["findings"] if finding["severity"] == "warning"):
            self.approve(
                self.post(f"audit/{report['number']}/findings/{finding['number']}/acceptance/", reason="Chance")
            )
        with self.timed("Submit and freeze the plan"):
            self.approve(self.post("plan/submit/"))

    def model(self) -> None:
        for format in ("parquet", "csv"):
            with self.timed(f"Download the development rows ({format})"):
                self.get("table/", format=format)
        with self.timed("Run a linear model on four folds"):
            self.post("runs/", model="linear")

    def request_release(self) -> None:
        with self.timed("Request and approve the release"):
            self.approve(self.post("final-test/requests/", model="A constant", reason="It is quick"))

    def score(self) -> None:
        release = f"{self.experiment}/final-test/release/"
        with self.timed("Fetch the test predictors"):
            fetched = self.analyst.post(release, json={"scope": "predictors"}).raise_for_status()
        self.settle()
        guesses = pd.read_parquet(io.BytesIO(fetched.content))[["observation_id"]].assign(prediction=120.0)
        file = guesses.to_csv(index=False).encode()
        with self.timed("Score the predictions"):
            body(self.analyst.post(release, data={"scope": "score"}, files={"predictions": file}))
            self.settle()
        if (state := self.get("final-test/").json()["state"]) != "scored":
            raise RuntimeError(f"The final test is {state}, not scored.")

    def package(self, path: Path) -> None:
        with self.timed("Build and download the evidence package"):
            self.post("evidence/")
            path.write_bytes(self.get("evidence/").content)
