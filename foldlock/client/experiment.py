"""An experiment, from its development rows to its evidence."""

import io
import os
import tempfile
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from foldlock.client import provenance
from foldlock.client.answers import FinalTest, Proposal, Result, Run
from foldlock.client.connection import Connection, Json
from foldlock.client.errors import FoldlockError
from foldlock.client.frames import ID, Predictions, Rows, as_file, as_frame, in_order_of_id, with_ids
from foldlock.client.registration import Registration
from foldlock.client.splits import Splits, predictions_of
from registry.core.arrays import numbers
from registry.core.cells import parse_instant
from registry.core.table import kind_of

PART_ROWS = 200_000


class Experiment(Registration):
    def __init__(self, api: Connection, about: Json) -> None:
        super().__init__(api, about)
        #: By table version, the IDs in the order in which `table` gives them.
        self._ids: dict[int, pd.Index] = {}
        self._is_frozen = False

    def table(self, *, version: int | None = None, categories: bool = False, in_time: bool = False) -> pd.DataFrame:
        """The development rows, indexed by ID: those that the frozen plan pins, or else the latest.

        `categories` gives text columns the category type, which XGBoost takes as it is. `in_time` leaves out rows
        whose label came after the fit cutoff, as the final fit must.
        """
        in_use = self._in_use()
        version = version or in_use["table_version"]
        rows = self._rows(version, expected=in_use["rows"])
        if not len(rows):
            raise FoldlockError("There are no development rows: every row is sealed until reserve() gives it a side.")
        self._ids[version] = pd.Index(rows[ID].to_pandas()).rename(None)
        if in_time and in_use["fit_cutoff"] and (column := in_use["label_time"]):
            rows = rows.filter(numbers(rows[column]) <= parse_instant(in_use["fit_cutoff"], kind_of(rows, column)))
        return as_frame(rows, categories=categories)

    def features(self, feature_set: str | None = None) -> list[str]:
        """The columns of the primary feature set, or of a named one."""
        sets = self._in_use()["feature_sets"]
        if chosen := sets.get(feature_set or next(iter(sets), "")):
            return chosen
        raise FoldlockError(f"The feature sets are: {', '.join(sets)}." if sets else "No feature set is saved yet.")

    def target(self) -> str:
        """The target's column."""
        return self._in_use()["target"]

    def splits(self) -> Splits:
        """The saved folds of `table()`, to pass to scikit-learn as `cv=`."""
        in_use = self._in_use()
        version, table = in_use["table_version"], partial(self.table, version=in_use["table_version"])
        pinned = {"version": in_use["fold_registry"], "table_version": version} if in_use["plan_version"] else {}
        stored = self._parquet("GET", "folds/splits/", params=pinned)
        return Splits(
            stored, self._ids[version] if version in self._ids else table().index, table, in_use["fold_registry"]
        )

    def run(self, model: str, **wanted: Any) -> Run:
        """Have the server fit a built-in model on the saved folds. `wanted` may hold `parameters` and `feature_set`."""
        return self._finished_run(self.api.post(f"{self.path}runs/", {"model": model, **wanted}))

    def log_run(
        self,
        predictions: Predictions,
        name: str,
        settings: Mapping[str, Any] | None = None,
        *,
        feature_set: str | None = None,
        features: Sequence[str] | None = None,
    ) -> Run:
        """Record out-of-fold predictions, with the library versions and git commit, and wait for their scores.

        Those from `splits().predict` know their folds and columns. Otherwise the model is taken to have used the
        primary feature set, unless `feature_set` or `features` says otherwise.
        """
        origin = getattr(predictions, "attrs", {})
        if features is None and origin.get("columns"):
            features = self._columns_behind(origin["columns"], feature_set)
        fields = {
            "name": name,
            "settings": provenance.as_settings(settings),
            "feature_set": feature_set,
            "features": None if features is None else list(features),
            "fold_registry": origin.get("fold_registry"),
            "libraries": provenance.library_versions(),
            "git_commit": provenance.git_commit(),
        }
        return self._finished_run(self._send_predictions("runs/predictions/", with_ids(predictions), fields))

    def runs(self) -> pd.DataFrame:
        """Every run by number, with its mean score on the primary metric."""
        rows = {
            run["number"]: {name: run[name] for name in ("name", "state", "exploratory", "metric")}
            | {name: (run["scores"] or {}).get(run["metric"], {}).get(name) for name in ("mean", "baseline_mean")}
            for run in self.api.every(f"{self.path}runs/", limit=1000)
        }
        return pd.DataFrame.from_dict(rows, orient="index").sort_index()

    def request_release(
        self,
        reason: str,
        *,
        run: Run | int | None = None,
        model: str | None = None,
        settings: Mapping[str, Any] | None = None,
        threshold: float | None = None,
        feature_set: str | None = None,
        code_version: str | None = None,
        wait: bool = False,
    ) -> Proposal:
        """Ask to score a run or a named model; with neither, the best confirmatory run."""
        workflow = {
            "run": run["number"] if isinstance(run, Run) else run,
            "model": model,
            "settings": provenance.as_settings(settings),
            "threshold": threshold,
            "feature_set": feature_set,
            "code_version": provenance.git_commit() if model and code_version is None else code_version,
        }
        return self._proposed(self.api.post(f"{self.path}final-test/requests/", {"reason": reason, **workflow}), wait)

    def final_test(self) -> FinalTest:
        """Its state, what keeps it locked, and each round's result."""
        return FinalTest(self.api.get(f"{self.path}final-test/"), verdict=self._verdict(), url=f"{self.url}final-test/")

    def test_predictors(self, *, categories: bool = False) -> pd.DataFrame:
        """The test's IDs and approved columns, indexed by ID. This opens the test, and fixes the workflow."""
        return as_frame(self._released("predictors"), categories=categories)

    @staticmethod
    def predict(model: Any, rows: pd.DataFrame) -> pd.DataFrame:
        """A fitted model's predictions for these rows, with their IDs and any probabilities, as `score` takes them."""
        return predictions_of(model, rows)

    def score(self, predictions: Predictions | None = None, *, without_pending: bool = False) -> Result | FinalTest:
        """Take the one score. With no predictions, the server refits the approved built-in model.

        The same predictions sent again return the stored result. While labels are pending, this lodges the
        predictions and returns the test's state.
        """
        fields = {"scope": "score", "without_pending": without_pending}
        if predictions is None:
            answer = self.api.post(f"{self.path}final-test/release/", fields, repeatable=True)
        else:
            rows = in_order_of_id(with_ids(predictions))
            answer = self._send_predictions("final-test/release/", rows, fields, repeatable=True)
        if "job" in answer:
            self.api.finish(answer)
            if not (state := self.final_test())["result"]:
                return state
            answer = state["result"] | {"receipt": self.api.get(f"{self.path}receipts/{state['result']['entry']}/")}
        proof = {name: answer[name] for name in ("subgroups", "checksum", "receipt")}
        return Result(answer["result"] | proof, verdict=self._verdict(), url=f"{self.url}final-test/")

    def request_labels(self, purpose: str, *, wait: bool = False) -> Proposal:
        return self._proposed(self.api.post(f"{self.path}final-test/label-requests/", {"purpose": purpose}), wait)

    def test_labels(self) -> pd.DataFrame:
        """The test's targets, indexed by ID. This spends the test."""
        return as_frame(self._released("labels"))

    def accesses(self, **filters: str) -> pd.DataFrame:
        """Every call for the final test. `filters` are `scope`, `outcome` and `actor`."""
        return pd.DataFrame(self.api.every(f"{self.path}final-test/accesses/", limit=1000, **filters))

    def evidence(self, path: str | os.PathLike[str] = "evidence.zip", *, variant: str | None = None) -> Path:
        """Build the evidence package and save it. A download that breaks off leaves any file there as it was."""
        path, wanted = Path(path).expanduser(), {"variant": variant} if variant else {}
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            self.api.finish(self.api.post(f"{self.path}evidence/", wanted, repeatable=True))
            with (unfinished := Path(folder, path.name)).open("wb") as sink:
                self.api.download("GET", f"{self.path}evidence/", sink, params=wanted)
            return unfinished.replace(path)

    def _in_use(self) -> Json:
        """What a frozen plan pins cannot change, so only without one is there a rebuild to wait for."""
        if not self._is_frozen:
            self._settle()
        in_use = self.api.get(f"{self.path}in-use/")
        self._is_frozen = bool(in_use["plan_version"])
        return in_use

    def _rows(self, version: int, *, expected: int) -> pa.Table:
        """The last part takes whatever is left, so another version than the expected one comes whole too."""
        parts: list[Json] = [
            {"version": version, "offset": offset, "limit": PART_ROWS} for offset in range(0, expected or 1, PART_ROWS)
        ]
        parts[-1]["limit"] = None
        # A column comes as integers from a part in which all its values are whole.
        return pa.concat_tables(
            self.api.in_parts(f"{self.path}table/", parts, _read_parquet), promote_options="permissive"
        )

    def _columns_behind(self, inputs: list[str], feature_set: str | None) -> list[str]:
        """The table's columns among a model's inputs. Any other input is taken to be made from the feature set."""
        in_use, inputs = self._in_use(), [name for name in inputs if name != ID]
        columns = [name for name in inputs if name in in_use["columns"]]
        if len(columns) == len(inputs):
            return columns
        return list(dict.fromkeys([*self.features(feature_set), *columns])) if in_use["feature_sets"] else []

    def _parquet(self, method: str, path: str, **request: Any) -> pa.Table:
        self.api.download(method, self.path + path, content := io.BytesIO(), **request)
        return _read_parquet(content.getbuffer())

    def _released(self, scope: str) -> pa.Table:
        return self._parquet("POST", "final-test/release/", json={"scope": scope}, repeatable=True)

    def _send_predictions(self, path: str, predictions: Rows, fields: Json, **request: Any) -> Json:
        with as_file(predictions, "predictions") as (name, file):
            return self.api.upload(self.path + path, "predictions", name, file, fields, **request)

    def _finished_run(self, accepted: Json) -> Run:
        self.api.finish(accepted)
        page = f"runs/{accepted['number']}/"
        return Run(self.api.get(self.path + page), url=self.url + page)


def _read_parquet(content: bytes | memoryview) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(content)).read()
