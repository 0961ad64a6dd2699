"""One column described, for the form of the predictor that maps to it."""

from typing import Any

import numpy as np
import pyarrow as pa

from audit.checks.chance import sample_rows
from audit.checks.frame import Column
from audit.checks.strength import strength
from audit.checks.subject import FEWEST_ROWS, SAMPLE_SIZE
from audit.checks.target import Target
from audit.checks.wording import clipped
from registry.core.claims import Task
from registry.core.table import Kind

QUANTILES = {"min": 0, "q05": 0.05, "q25": 0.25, "median": 0.5, "q75": 0.75, "q95": 0.95, "max": 1}
BARS = 20
MOST_CATEGORIES = 12


@np.errstate(all="ignore")
def profile_column(table: pa.Table, column: str, target: str, task: Task | None) -> dict[str, Any]:
    """It quotes cells, so pass unsealed rows only. What does not apply to the column's type is None."""
    values = Column.read(table, column)
    measured = values.kind in (Kind.NUMBER, Kind.TIME) and values.filled > 0
    return {
        "name": column,
        "type": values.kind.value,
        "count": len(values),
        "missing": len(values) - values.filled,
        "distinct": values.distinct,
        "quantiles": _quantiles(values) if measured else None,
        "histogram": _histogram(values) if measured and values.kind is Kind.NUMBER else None,
        "categories": None if measured else _categories(values),
        "strength": _strength(values, Column.read(table, target), task) if task else None,
    }


def _quantiles(column: Column) -> dict[str, float | str]:
    found = np.quantile(column.values[~column.missing], list(QUANTILES.values()), method="nearest").tolist()
    return dict(zip(QUANTILES, map(column.spell, found) if column.kind is Kind.TIME else found, strict=True))


def _histogram(column: Column) -> dict[str, list[float]]:
    known = column.values[~column.missing]
    edges = np.unique(np.linspace(known.min(), known.max(), min(BARS, column.distinct) + 1))
    counts, edges = np.histogram(known, edges if len(edges) > 1 else np.repeat(edges, 2))
    return {"edges": edges.tolist(), "counts": counts.tolist()}


def _categories(column: Column) -> list[dict[str, Any]]:
    common = np.argsort(-column.counts, kind="stable")[: min(MOST_CATEGORIES, column.distinct)]
    values = common if column.is_text else np.unique(column.values)[common]
    counts = column.counts[common].tolist()
    return [{"value": clipped(column.spell(v)), "count": count} for v, count in zip(values, counts, strict=True)]


def _strength(column: Column, target: Column, task: Task) -> float | None:
    rows = np.flatnonzero(~target.missing)
    rows = rows[sample_rows(len(rows), SAMPLE_SIZE)]
    if len(rows) < FEWEST_ROWS:
        return None
    return round(strength(column.take(rows), Target.of(target.take(rows), task)), 3)
