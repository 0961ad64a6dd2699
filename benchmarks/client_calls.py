"""Each call of the Python client against the bare API calls that do the same, on twin experiments."""

from collections.abc import Callable
from pathlib import Path
from timeit import timeit
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.path import Walk
from benchmarks.site import Site, finish, new_experiment, upload
from foldlock import Client

TURNS = 7
Call = Callable[[], object]


class Pair(NamedTuple):
    """Median seconds."""

    client: float
    api: float


def client_against_api(site: Site, path: Path, rows: int) -> dict[str, Pair]:
    """The twins share no member, or each would be searched for the other's rows."""
    own, twin = Walk(site, "scripted-"), Walk(site, "bare-")
    client = Client(site.url, site.token("scripted-owner"), progress=False)
    experiment = client.experiment(own.experiment.split("/")[1])
    for walk in (own, twin):
        walk.prepare(path, rows)
        walk.freeze()
        walk.request_release()

    def by_api(route: str, predictions: pd.DataFrame, **fields: str) -> None:
        answer = twin.analyst.post(
            f"{twin.experiment}/{route}", data=fields, files={"predictions": predictions.to_parquet(index=False)}
        )
        twin.outcome(answer)

    def guesses(table: pd.DataFrame) -> pd.DataFrame:
        return table[["observation_id"]].assign(prediction=np.random.default_rng(0).normal(120, 5, len(table)))

    def fetch_test() -> None:
        twin.analyst.post(f"{twin.experiment}/final-test/release/", json={"scope": "predictors"}).raise_for_status()

    def fetch_package() -> None:
        twin.post("evidence/")
        (site.folder / "bare.zip").write_bytes(twin.get("evidence/").content)

    timed = {
        "table": _in_turns(experiment.table, lambda: twin.get("table/")),
        "splits": _in_turns(experiment.splits, lambda: twin.get("folds/splits/")),
    }
    out_of_fold = guesses(experiment.table())
    timed["log_run"] = _in_turns(
        lambda: experiment.log_run(out_of_fold, "Noise"),
        lambda: by_api("runs/predictions/", out_of_fold, name="Noise"),
        turns=3,
    )
    final = guesses(experiment.test_predictors())
    fetch_test()
    for walk in (own, twin):
        walk.settle()
    timed["test_predictors"] = _in_turns(experiment.test_predictors, fetch_test)
    timed["score"] = _in_turns(
        lambda: experiment.score(final), lambda: by_api("final-test/release/", final, scope="score"), turns=1
    )
    timed["evidence"] = _in_turns(lambda: experiment.evidence(site.folder / "own.zip"), fetch_package, turns=1)
    timed["upload"] = _in_turns(
        lambda: client.create_experiment("Synthetic", "new-group").upload(path),
        lambda: finish(twin.analyst, upload(twin.analyst, new_experiment(twin.analyst, "new-group"), path)),
        turns=3,
    )
    return timed


def _in_turns(client: Call, api: Call, turns: int = TURNS) -> Pair:
    return Pair(*np.median([[timeit(way, number=1) for way in (client, api)] for _ in range(turns)], axis=0))
