"""Each call of the Python client against the bare API calls that do the same, on twin experiments."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from timeit import timeit

import numpy as np
import pandas as pd

from benchmarks.path import Walk
from benchmarks.site import Site, finish, new_experiment, upload
from foldlock import Client

#: A test is scored once, so each further measurement needs another pair of experiments.
PAIRS = 3
REPEATS = 4
Call = Callable[[], object]


def client_against_api(site: Site, path: Path, rows: int) -> dict[str, np.ndarray]:
    """For each call, its median seconds through the client and through the API. The two take turns to go first."""
    seconds = defaultdict(list)
    for pair in range(PAIRS):
        for name, *ways in _calls(site, path, rows, pair):
            order = -1 if len(seconds[name]) % 2 else 1
            seconds[name].append([timeit(way, number=1) for way in ways[::order]][::order])
    return {name: np.median(turns, axis=0) for name, turns in seconds.items()}


def _calls(site: Site, path: Path, rows: int, pair: int) -> Iterator[tuple[str, Call, Call]]:
    """The twins share no member, or each would be searched for the other's rows."""
    own, twin = Walk(site, f"scripted{pair}-"), Walk(site, f"bare{pair}-")
    client = Client(site.url, site.token(f"scripted{pair}-owner"), progress=False)
    experiment = client.experiment(own.experiment.split("/")[1])
    for walk in (own, twin):
        walk.prepare(path, rows)
        walk.freeze()
        walk.request_release()

    def send(route: str, predictions: pd.DataFrame, **fields: str) -> None:
        file = {"predictions": predictions.to_parquet(index=False)}
        twin.outcome(twin.analyst.post(f"{twin.experiment}/{route}", data=fields, files=file))

    def fetch_test() -> None:
        twin.analyst.post(f"{twin.experiment}/final-test/release/", json={"scope": "predictors"}).raise_for_status()

    def fetch_package() -> None:
        twin.post("evidence/")
        (site.folder / "bare.zip").write_bytes(twin.get("evidence/").content)

    def upload_anew() -> None:
        finish(twin.analyst, upload(twin.analyst, new_experiment(twin.analyst, "new-group"), path))

    for _ in range(REPEATS):
        yield "table", experiment.table, lambda: twin.get("table/")
        yield "splits", experiment.splits, lambda: twin.get("folds/splits/")
    for seed in range(REPEATS):
        guessed = _guesses(experiment.table(), seed)
        yield (
            "log_run",
            partial(experiment.log_run, guessed, "Noise"),
            partial(send, "runs/predictions/", guessed, name="Noise"),
        )
    final = _guesses(experiment.test_predictors())
    fetch_test()
    for walk in (own, twin):
        walk.settle()
    for _ in range(REPEATS):
        yield "test_predictors", experiment.test_predictors, fetch_test
    yield "score", lambda: experiment.score(final), lambda: send("final-test/release/", final, scope="score")
    yield "evidence", lambda: experiment.evidence(site.folder / "own.zip"), fetch_package
    yield "upload", lambda: client.create_experiment("Synthetic", "new-group").upload(path), upload_anew


def _guesses(table: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    return table[["observation_id"]].assign(prediction=np.random.default_rng(seed).normal(120, 5, len(table)))
