"""Small descriptions of pictures, as JSON. `audit.reports.pictures` draws them when someone looks."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from audit.checks.chance import sample_rows
from audit.checks.frame import Column
from audit.checks.wording import clipped
from registry.core.arrays import tally
from registry.core.table import Kind
from registry.core.times import MICROSECONDS_PER_DAY

MOST_POINTS = 400
MOST_LEVELS = 12

Picture = dict[str, Any]


def grid(title: str, rows: Sequence[str], levels: Sequence[str], values: np.ndarray, **style: Any) -> Picture:
    cells = np.round(values, 3).tolist()
    return {"kind": "grid", "title": title, "rows": list(rows), "columns": list(levels), "values": cells, **style}


def crosstab(title: str, first: Column, second: Column) -> Picture:
    """Rows counted by the commonest values of two columns."""
    (down, down_names), (across, across_names) = _levels(first), _levels(second)
    both = np.where((down >= 0) & (across >= 0), down * len(across_names) + across, -1)
    counts = tally(both, len(down_names) * len(across_names)).reshape(len(down_names), len(across_names))
    return grid(title, down_names, across_names, counts, row_name=first.name, column_name=second.name)


def scatter(title: str, x: Column, y: Column, series: Column | None = None, *, same_scale: bool = False) -> Picture:
    """Each series gets an equal share of the points, so that a small one is not lost."""
    codes, names = _levels(series) if series else (np.zeros(len(x)), ["rows"])
    drawn = {}
    for code, name in enumerate(names):
        rows = np.flatnonzero((codes == code) & ~x.missing & ~y.missing)
        rows = rows[sample_rows(len(rows), MOST_POINTS // len(names))]
        drawn[name] = [_axis(x, rows), _axis(y, rows)]
    return {
        "kind": "points",
        "title": title,
        "series": drawn,
        "x_name": x.name,
        "y_name": y.name,
        "same_scale": same_scale,
    }


def against_target(suspect: Column, target: Column) -> Picture:
    title = f"{suspect.name} against {target.name}"
    few = [column.is_text or column.distinct <= MOST_LEVELS for column in (suspect, target)]
    if all(few):
        return crosstab(title, suspect, target)
    if not (suspect.is_text or target.is_text):
        return scatter(title, suspect, target)
    measure, levels = (target, suspect) if suspect.is_text else (suspect, target)
    return extents(title, measure, levels)


def extents(title: str, measure: Column, levels: Column) -> Picture:
    """The least and greatest of a measure at each level, such as the dates of each fold."""
    codes, names = _levels(levels)
    groups = [measure.values[(codes == code) & ~measure.missing] for code in range(len(names))]
    spans = [
        [name, float(each.min()), float(each.max())] for name, each in zip(names, groups, strict=True) if len(each)
    ]
    dated = measure.kind is Kind.TIME
    return {"kind": "spans", "title": title, "spans": sorted(spans, key=lambda span: span[1:]), "dated": dated,
            "axis_name": measure.name, "row_name": levels.name}  # fmt: skip


def _levels(column: Column) -> tuple[np.ndarray, list[str]]:
    """Codes for the commonest values, in their own order, and -1 for the rest."""
    kept = np.sort(np.argsort(-column.counts, kind="stable")[:MOST_LEVELS])
    kept = kept[column.counts[kept] > 0]
    places = np.full(len(column.counts) + 1, -1)
    places[kept] = np.arange(len(kept))
    values = kept if column.is_text else np.unique(column.values)[kept]
    return places[column.codes], [clipped(column.spell(value)) for value in values]


def _axis(column: Column, rows: np.ndarray) -> list[float]:
    """Times are drawn as decimal years."""
    values = column.values[rows]
    if column.kind is Kind.TIME:
        values = 1970 + values / (365.2425 * MICROSECONDS_PER_DAY)
    return [float(f"{value:.9g}") for value in values]
