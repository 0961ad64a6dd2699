"""What decisions do to a table."""

from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from registry.core.arrays import as_text, codes, flags, from_numpy, missing, texts
from registry.core.cells import matching, set_cells
from registry.core.errors import InputError
from registry.core.table import EXCLUDED, PREFIX, REASON, has, unreadable_name, with_column
from registry.tables.models import Action, Decision
from registry.tables.selections import Positions, keys_of

CHANGES_CELLS = (Action.CORRECT, Action.RECODE, Action.RENUMBER)


def original_name(column: str) -> str:
    """The column that keeps what corrected cells held before."""
    return f"{PREFIX}original:{column}"


def correct(table: pa.Table, decisions: Sequence[Decision], *, sealed: np.ndarray, blind: Collection[str]) -> pa.Table:
    """Apply the decisions that change cells. In `blind` columns a recode passes over readable sealed cells.

    Otherwise a recode to blank, followed by the audit's count of blanks, would count each sealed label.
    """
    decisions = [decision for decision in decisions if decision.action in CHANGES_CELLS and has(table, decision.column)]
    if not decisions:
        return table
    source, positions = table, Positions(table)
    touched = {decision.column: np.zeros(table.num_rows, bool) for decision in decisions}
    for decision in decisions:
        if decision.action == Action.RECODE:
            withheld = sealed & ~missing(table[decision.column]) if decision.column in blind else np.False_
            rows = np.flatnonzero(matching(table, decision.column, decision.old) & ~withheld)
        else:
            rows = np.sort(positions.of(keys_of(decision.rows)))
        table = _change(table, decision, rows)
        touched[decision.column][rows] = True
    for column, mask in touched.items():
        table = with_column(table, original_name(column), _scattered(_as_written(source, column, mask), mask))
    return table


def exclude(table: pa.Table, verdicts: Sequence[tuple[np.ndarray, str | None]]) -> pa.Table:
    """Exclude each set of keys for its reason, in order. No reason reinstates them."""
    if not verdicts:
        return table
    positions, excluded = Positions(table), flags(table[EXCLUDED]).copy()
    cited, levels = codes(table[REASON])
    cited, reasons = cited.copy(), {reason: code for code, reason in enumerate(as_text(levels).to_pylist())}
    for keys, reason in verdicts:
        rows = positions.of(keys)
        excluded[rows] = reason is not None
        cited[rows] = -1 if reason is None else reasons.setdefault(reason, len(reasons))
    table = with_column(table, EXCLUDED, from_numpy(excluded))
    return with_column(table, REASON, texts(list(reasons)).take(from_numpy(cited, cited < 0)))


def exclusions_in(decisions: Sequence[Decision]) -> list[tuple[np.ndarray, str | None]]:
    wanted = (decision for decision in decisions if decision.action in (Action.EXCLUDE, Action.REINSTATE))
    return [(keys_of(decision.rows), decision.reason or None) for decision in wanted]


def _change(table: pa.Table, decision: Decision, rows: np.ndarray) -> pa.Table:
    if decision.action == Action.RENUMBER:
        return _renumbered(table, decision.column, rows)
    try:
        return set_cells(table, decision.column, rows, decision.value)
    except InputError as error:
        raise InputError(f"{decision} no longer fits the column “{decision.column}”: {error}") from error


def _renumbered(table: pa.Table, column: str, rows: np.ndarray) -> pa.Table:
    """Give each of these rows its old ID and the lowest suffix, from -2, that no other row has."""
    cells, mask = as_text(table[column]), np.zeros(table.num_rows, bool)
    mask[rows] = True
    taken = set(cells.filter(pc.match_substring_regex(cells, r"-\d+$")).to_pylist())
    last: dict[str, int] = {}
    renamed = []
    for old in pc.fill_null(cells.take(from_numpy(rows)), "row").to_pylist():
        last[old] = last.get(old, 1) + 1
        while f"{old}-{last[old]}" in taken:
            last[old] += 1
        renamed.append(f"{old}-{last[old]}")
    return with_column(table, column, pc.replace_with_mask(cells, from_numpy(mask), texts(renamed)))


def _as_written(table: pa.Table, column: str, mask: np.ndarray) -> pa.Array:
    held = [
        as_text(table[name].filter(from_numpy(mask))) for name in (column, unreadable_name(column)) if has(table, name)
    ]
    return pc.coalesce(*held, "")


def _scattered(values: pa.Array, mask: np.ndarray) -> pa.Array:
    return pc.replace_with_mask(pa.nulls(len(mask), pa.string()), from_numpy(mask), values)
