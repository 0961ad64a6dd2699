"""A run through the site, against plain `cross_validate` of the same pipeline: python -m benchmarks.run_speed"""

import time
from pathlib import Path

import click
import httpx
import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import KFold, cross_validate

from benchmarks.site import Site, body, finish, new_experiment, upload
from benchmarks.tables import write_csv
from benchmarks.timing import markdown
from registry.core.learning.pipelines import pipeline

FOLDS = 5
PREDICTORS = 10


def made_table(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(rows, PREDICTORS)).round(4)).add_prefix("x")
    return table.assign(target=table.x0 * table.x1 + table.x2 + random.normal(size=rows))


def plain(table: pd.DataFrame) -> tuple[float, float]:
    began = time.perf_counter()
    model = pipeline(RandomForestRegressor(random_state=0), PREDICTORS)
    folds = KFold(FOLDS, shuffle=True, random_state=0)
    scores = cross_validate(model, table.drop(columns="target").to_numpy(), table.target, cv=folds)
    return time.perf_counter() - began, scores["test_score"].mean()


def prepared(api: httpx.Client, path: Path) -> str:
    """An experiment in which every row is development data, with its folds saved."""
    experiment = new_experiment(api)
    body(api.patch(f"{experiment}/target-contract/", json={"type": "regression"}))
    finish(api, upload(api, experiment, path))
    finish(api, api.post(f"{experiment}/final-test/reserve/", json={"strategy": "later"}))
    finish(api, api.post(f"{experiment}/folds/", json={"strategy": "random", "folds": FOLDS}))
    return experiment


def through_the_site(table: pd.DataFrame, slots: int) -> tuple[float, float]:
    with Site(FOLDLOCK_FIT_SLOTS=str(slots)) as site:
        api = site.api("owner")
        experiment = prepared(api, write_csv(table, site.folder / "table.csv"))
        began = time.perf_counter()
        finish(api, api.post(f"{experiment}/runs/", json={"model": "random-forest"}))
        return time.perf_counter() - began, body(api.get(f"{experiment}/runs/1/"))["scores"]["r2"]["mean"]


@click.command()
@click.option("--rows", default=6000, help="Enough for plain cross_validate to take over ten seconds.")
def main(rows: int) -> None:
    table = made_table(rows)
    results = {
        "cross_validate": plain(table),
        "Through the site, as installed": through_the_site(table, slots=2),
        "Through the site, one fit at a time": through_the_site(table, slots=1),
    }
    yardstick = results["cross_validate"][0]
    lines = [(name, f"{took:.1f}", f"{took / yardstick:.2f}×", f"{r2:.3f}") for name, (took, r2) in results.items()]
    click.echo(markdown(["Work", "Seconds", "Ratio", "R²"], lines))


if __name__ == "__main__":
    main()
