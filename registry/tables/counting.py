"""Counts of rows from open columns alone: the reconciliation, and what a decision would do to it."""

from typing import Any

import numpy as np
import pyarrow as pa

from registry.core.arrays import as_text, codes, flags, from_numpy, numbers
from registry.core.roles import Roles
from registry.core.table import EXCLUDED, REASON, SIDE, Kind, Side, has, kind_of

NO_REASON = "(no reason)"
OTHER = "(others)"
BLANK = "(blank)"
MOST_LINES = 20


def reconcile(table: pa.Table) -> dict[str, Any]:
    excluded = flags(table[EXCLUDED])
    by_side = np.bincount(table[SIDE].to_numpy()[~excluded], minlength=len(Side))
    by_reason = _tally(table[REASON], excluded, blank=NO_REASON)
    commonest = sorted(by_reason, key=lambda reason: (-by_reason[reason], reason))
    return {
        "source_rows": table.num_rows,
        **{side.name.lower(): int(by_side[side]) for side in Side},
        "excluded": {reason: by_reason[reason] for reason in commonest[:MOST_LINES]}
        | ({OTHER: sum(by_reason[reason] for reason in commonest[MOST_LINES:])} if commonest[MOST_LINES:] else {}),
    }


def effect(before: pa.Table, after: pa.Table, roles: Roles) -> list[dict[str, Any]]:
    """Included rows by partition, site and period, before and after. Long lists keep what changes most."""
    was, becomes = _included(before, roles), _included(after, roles)
    return [{"by": by, "lines": _lines(was[by], becomes[by])} for by in was]


def _included(table: pa.Table, roles: Roles) -> dict[str, dict[str, int]]:
    included = ~flags(table[EXCLUDED])
    by_side = np.bincount(table[SIDE].to_numpy()[included], minlength=len(Side))
    counts = {"partition": {side.name.lower(): int(by_side[side]) for side in Side if by_side[side]}}
    if roles.site and has(table, roles.site):
        counts["site"] = _tally(table[roles.site], included)
    if roles.date and has(table, roles.date):
        counts["period"] = _by_period(table, roles.date, included)
    return counts


def _by_period(table: pa.Table, column: str, included: np.ndarray) -> dict[str, int]:
    """By month for dates, and by whole number where time is a number."""
    if kind_of(table, column) is Kind.NUMBER:
        values = np.floor(numbers(table[column]))
        return _tally(from_numpy(values, np.isnan(values)), included)
    months: dict[str, int] = {}
    for day, count in _tally(table[column].cast(pa.date32()), included).items():
        month = day if day == BLANK else day[:7]
        months[month] = months.get(month, 0) + count
    return months


def _tally(column: pa.ChunkedArray, among: np.ndarray, blank: str = BLANK) -> dict[str, int]:
    positions, levels = codes(column)
    counts = np.bincount(positions[among] + 1, minlength=len(levels) + 1)
    return {name: int(n) for name, n in zip([blank, *as_text(levels).to_pylist()], counts, strict=True) if n}


def _lines(before: dict[str, int], after: dict[str, int]) -> list[dict[str, Any]]:
    names = sorted(before | after, key=lambda name: (-abs(before.get(name, 0) - after.get(name, 0)), name))
    groups = [(name, [name]) for name in sorted(names[:MOST_LINES])] + [(OTHER, names[MOST_LINES:])]
    return [
        {"name": label, "before": sum(before.get(n, 0) for n in group), "after": sum(after.get(n, 0) for n in group)}
        for label, group in groups
        if group
    ]
