"""One metric within each value of a column."""

from typing import Any

import numpy as np
import pyarrow as pa

from registry.core import arrays
from registry.core.phrases import counted
from registry.core.scoring.metrics import Metric, Score
from registry.core.scoring.target import distinct_text, natural_order
from registry.core.scoring.totals import Cases

FEWEST_ROWS = 10
MOST_GROUPS = 50
#: A column of numbers with more values than this is cut into quarters.
MOST_NUMBERS = 12

_WITHHELD = Score(None, f"withheld, as it has fewer than {FEWEST_ROWS} rows")


def subgroup_scores(column: pa.ChunkedArray, metric: Metric, model: Cases, baseline: Cases) -> list[dict[str, Any]]:
    """Small subgroups are withheld, and pooled under one name, since a rare value is itself a sealed cell."""
    groups = _groups(column)
    large = [name for name, rows in groups.items() if len(rows) >= FEWEST_ROWS]
    shown = set(sorted(large, key=lambda name: -len(groups[name]))[:MOST_GROUPS])
    scores = [_scored(name, groups[name], metric, model, baseline) for name in large if name in shown]
    if others := [groups[name] for name in large if name not in shown]:
        scores.append(_scored(f"{len(others):,} other values", np.concatenate(others), metric, model, baseline))
    if small := [len(rows) for rows in groups.values() if len(rows) < FEWEST_ROWS]:
        name = counted(len(small), "small subgroup")
        scores.append(_entry(name, sum(small), _WITHHELD, _WITHHELD))
    return scores


def _scored(name: str, rows: np.ndarray, metric: Metric, model: Cases, baseline: Cases) -> dict[str, Any]:
    return _entry(name, len(rows), metric.score(model.take(rows)), metric.score(baseline.take(rows)))


def _entry(name: str, rows: int, model: Score, baseline: Score) -> dict[str, Any]:
    return {"name": name, "rows": rows, "model": model.value, "baseline": baseline.value, "why": model.why}


def _groups(column: pa.ChunkedArray) -> dict[str, np.ndarray]:
    """The rows of each value, in the values' natural order."""
    codes, names = distinct_text(column)
    if len(names) > MOST_NUMBERS and (pa.types.is_floating(column.type) or pa.types.is_timestamp(column.type)):
        codes, names = _quarters(arrays.numbers(column))
    sizes = np.bincount(codes + 1, minlength=len(names) + 1)
    blank, *members = np.split(np.argsort(codes, kind="stable"), sizes.cumsum()[:-1])
    by_name = dict(zip(names, members, strict=True))
    groups = {name: by_name[name] for name in natural_order(names)} | {"(blank)": blank}
    return {name: rows for name, rows in groups.items() if len(rows)}


def _quarters(values: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Named by rank, because the value at a cut would be a cell."""
    known = np.isfinite(values)
    cuts = np.quantile(values[known], [0.25, 0.5, 0.75])
    names = ["1st quarter (lowest)", "2nd quarter", "3rd quarter", "4th quarter (highest)"]
    return np.where(known, np.searchsorted(cuts, values), -1), names
