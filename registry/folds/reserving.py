"""Drawing the final test from a table version's unassigned rows."""

from typing import Any

import numpy as np
import pyarrow as pa

from registry.core.arrays import as_text, flags, from_numpy, numbers
from registry.core.errors import InputError
from registry.core.modelling import holdout_parts
from registry.core.splitting import Drop, Reservation, Sides, draw_sides
from registry.core.table import EXCLUDED, ID, KEY, SIDE, Side, with_column
from registry.folds.proposing import Declared
from registry.folds.sketching import sketch_sides
from registry.seal import rows, sides, whole
from registry.seal.columns import Marks


def preview(declared: Declared, design: Reservation) -> dict[str, Any]:
    """What the reservation would give, from open columns alone."""
    table = rows.open_cells(declared.experiment, declared.version.file, declared.roles.open_columns)
    return _draw(declared, design, table)[1]


def prepare(declared: Declared, design: Reservation) -> tuple[sides.Draft, dict[str, Any]]:
    """The placement, and the record of how it was drawn that the round will keep."""
    table = _readable(declared, design)
    (wanted, dropped), outcome = _draw(declared, design, table)
    draft = sides.draft(declared.experiment, table, wanted, dropped)
    if design.strategy != "later" and not draft.test:
        raise InputError("That would put no new row in the final test.")
    has_parts = design.strategy == "imported" and holdout_parts(table, declared.roles) is not None
    return draft, design.as_json() | outcome | {"stratified": design.reads_targets, "holdout": has_parts}


def _readable(declared: Declared, design: Reservation) -> pa.Table:
    """Open columns; predictors only where there is no ID to shuffle by; and the target only to stratify."""
    roles, marks = declared.roles, Marks.of(declared.experiment)
    columns = [] if roles.id else [name for name in declared.version.headers if not marks.is_label(name)]
    columns += roles.open_columns
    if design.reads_targets:
        columns.append(roles.target)
    return whole.read(declared.version.file, [KEY, ID, SIDE, EXCLUDED, *dict.fromkeys(columns)])


def _draw(declared: Declared, design: Reservation, table: pa.Table) -> tuple[tuple[np.ndarray, ...], dict[str, Any]]:
    free = numbers(table[SIDE]) == Side.UNASSIGNED
    seen = sides.exposed(declared.experiment, table) if declared.experiment.placements.exists() else ~free
    if not free.any() and design.strategy != "later":
        raise InputError("Every row has a side already. A new final test needs new rows: upload them first.")
    # A partition column still marks the rows of earlier rounds, which are no longer its to place.
    taken = np.flatnonzero(free) if design.strategy == "imported" else np.arange(len(table))
    part = _for_drawing(table if len(taken) == len(table) else table.take(from_numpy(taken)))
    drawn = draw_sides(part, declared.roles, declared.claim, design, exposed=(seen | ~free)[taken], task=declared.task)
    wanted, dropped = _spread_out(drawn, taken, len(table))
    # A newcomer with the ID of an earlier row is a duplicate, which takes a reviewed decision.
    wanted[free & seen] = Side.UNASSIGNED
    included = from_numpy(~flags(part[EXCLUDED]))
    sketch = sketch_sides(drawn.sides[flags(included)], part.filter(included), declared.roles)
    return (wanted, dropped), {"summary": drawn.summary, "sketch": sketch}


def _for_drawing(table: pa.Table) -> pa.Table:
    """An earlier round's test counts for nothing. Equal rows are told apart by key: a generated ID rests on labels."""
    uncounted = flags(table[EXCLUDED]) | (numbers(table[SIDE]) == Side.TEST)
    return with_column(with_column(table, EXCLUDED, from_numpy(uncounted)), ID, as_text(table[KEY]))


def _spread_out(drawn: Sides, taken: np.ndarray, total: int) -> tuple[np.ndarray, np.ndarray]:
    wanted, dropped = np.zeros(total, np.int8), np.zeros(total, bool)
    wanted[taken] = drawn.sides
    for reason, positions in drawn.dropped.items():
        # A row that only lacks its unit or date can be repaired, and then assigned.
        dropped[taken[positions]] = reason is not Drop.UNPLACEABLE
    return wanted, dropped
