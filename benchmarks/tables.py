"""Seeded, clean modelling tables: plots that are each visited a few times, at several sites.

python -m benchmarks.tables ROWS OUT.csv    writes one with 30 columns
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from registry.core.claims import Task

FOLDS = 4
FIRST_DAY, DAYS = np.datetime64("2021-03-01"), 900
COVERS = np.array(["birch", "grass", "pine", "reed", "spruce", "willow"], dtype=object)


@dataclass(frozen=True, kw_only=True)
class Shape:
    rows: int = 2_000
    #: Numeric predictors `m0`, `m1`, ...; the target depends on the first three.
    measures: int = 6
    #: Text predictors `k0`, `k1`, ...
    categories: int = 2
    task: Task = Task.REGRESSION
    #: The share of each measure's cells that is blank.
    gaps: float = 0.0
    #: The share of the measures that are whole numbers.
    whole: float = 0.0
    #: Whether every other measure, and a regression target, has a long right tail.
    skewed: bool = False
    #: Whether there are folds and a final test, made of whole plots.
    split: bool = True
    #: Whether there are `lon` and `lat` columns.
    coordinates: bool = False


def thirty_columns(rows: int) -> Shape:
    return Shape(rows=rows, measures=17, categories=3)


def clean_table(shape: Shape, seed: int = 0) -> pd.DataFrame:
    """Its headers take their roles unasked, but for the coordinates."""
    random = np.random.default_rng(seed)
    plots = max(shape.rows // 8, 10)
    plot = random.permutation(np.arange(shape.rows) % plots)
    columns = _bookkeeping(shape, plot, random)
    hidden = random.standard_normal((max(shape.measures, 3), shape.rows))
    columns |= {f"m{place}": _measure(shape, place, hidden[place], random) for place in range(shape.measures)}
    columns |= {f"k{place}": random.choice(COVERS, shape.rows) for place in range(shape.categories)}
    signal = 0.8 * hidden[0] - 0.5 * hidden[1] + 0.4 * np.abs(hidden[2]) + 0.3 * random.standard_normal(plots)[plot]
    columns["target"] = _target(shape, signal + random.standard_normal(shape.rows))
    return pd.DataFrame(columns)


def write_csv(table: pd.DataFrame, path: Path) -> Path:
    csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), path, csv.WriteOptions(quoting_style="none"))
    return path


def labels(prefix: str, numbers: np.ndarray) -> np.ndarray:
    return np.array([f"{prefix}{number}" for number in range(numbers.max() + 1)], dtype=object)[numbers]


def dates(days: np.ndarray) -> np.ndarray:
    return (FIRST_DAY + np.arange(days.max() + 1).astype("timedelta64[D]")).astype(str).astype(object)[days]


def partition(parts: np.ndarray) -> dict[str, np.ndarray]:
    """Parts below `FOLDS` are folds, and the last is the test."""
    sides = np.array(["development"] * FOLDS + ["test"], dtype=object)
    folds = np.array([*map(str, range(1, FOLDS + 1)), None], dtype=object)
    return {"partition": sides[parts], "fold": folds[parts]}


def _bookkeeping(shape: Shape, plot: np.ndarray, random: np.random.Generator) -> dict[str, np.ndarray]:
    plots = plot.max() + 1
    columns = {
        "observation_id": labels("visit-", random.permutation(shape.rows)),
        "site": labels("site-", random.integers(6, size=plots)[plot]),
        "group": labels("plot-", plot),
        "spatial_block": labels("block-", random.integers(14, size=plots)[plot]),
        "date": dates(random.integers(DAYS, size=shape.rows)),
        "excluded": np.full(shape.rows, "no", dtype=object),
        "exclusion_reason": np.full(shape.rows, None),
    }
    if shape.split:
        columns |= partition(plot % (FOLDS + 1))
    if shape.coordinates:
        for name, low, high in (("lon", 5, 25), ("lat", 45, 60)):
            columns[name] = (random.uniform(low, high, plots)[plot] + random.normal(0, 1e-4, shape.rows)).round(6)
    return columns


def _measure(shape: Shape, place: int, hidden: np.ndarray, random: np.random.Generator) -> np.ndarray:
    values = np.exp(hidden) if shape.skewed and place % 2 else hidden + random.uniform(5, 12)
    whole = place >= shape.measures * (1 - shape.whole)
    values = (values * random.uniform(20, 90)).round() if whole else (values * random.uniform(1, 15)).round(4)
    return np.where(random.random(shape.rows) < shape.gaps, np.nan, values) if shape.gaps else values


def _target(shape: Shape, score: np.ndarray) -> np.ndarray:
    if shape.task is Task.BINARY:
        return (score > np.quantile(score, 0.65)).astype(int)
    if shape.task is Task.MULTICLASS:
        return np.array(["poor", "fair", "good"], dtype=object)[np.searchsorted(np.quantile(score, [0.3, 0.7]), score)]
    return (20 * np.exp(0.6 * score) if shape.skewed else 120 + 11 * score).round(2)


if __name__ == "__main__":
    write_csv(clean_table(thirty_columns(int(sys.argv[1]))), Path(sys.argv[2]))
