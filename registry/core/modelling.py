"""From a table as it was read to a modelling table: keys, IDs, sides, exclusions and folds."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from registry.core.arrays import Column, as_text, codes, from_numpy, missing, numbers
from registry.core.claims import Task
from registry.core.identity import observation_ids
from registry.core.reading.booleans import TRUTH
from registry.core.roles import Roles, loosely
from registry.core.table import EXCLUDED, FOLD, ID, KEY, REASON, SIDE, Side, has, unreadable_name, with_column

TRAIN, VALIDATION = "train", "validation"
HOLDOUT_PARTS = {"train": TRAIN, "training": TRAIN, "validation": VALIDATION, "val": VALIDATION}
PARTITIONS = {
    **dict.fromkeys(("test", "final_test", "sealed", "holdout"), Side.TEST),
    **dict.fromkeys(("development", "dev", *HOLDOUT_PARTS), Side.DEVELOPMENT),
}
_UNKNOWN = -1


def as_modelling_table(table: pa.Table, roles: Roles, *, secret: bytes = b"", with_ids: bool = True) -> pa.Table:
    """The table with Foldlock's own columns added. Without `with_ids`, IDs are left out if they must be generated."""
    added = {
        KEY: from_numpy(np.arange(1, table.num_rows + 1, dtype=np.int64)),
        SIDE: from_numpy(marked_sides(table, roles)),
        EXCLUDED: from_numpy(_excluded_flags(table, roles) == 1),
        REASON: as_text(table[roles.reason]) if roles.reason else pa.nulls(table.num_rows, pa.string()),
    }
    if roles.id or with_ids:
        added[ID] = observation_ids(table, roles, secret)
    if roles.fold:
        added[FOLD] = as_text(table[roles.fold])
    for name, values in added.items():
        table = with_column(table, name, values)
    return table


def marked_sides(table: pa.Table, roles: Roles) -> np.ndarray:
    """Each row's `Side` as the partition column gives it. With no such column, all are development."""
    if not roles.partition:
        return np.full(table.num_rows, Side.DEVELOPMENT, np.int8)
    return _look_up(table[roles.partition], PARTITIONS, blank=Side.UNASSIGNED, unknown=Side.UNASSIGNED)


def unknown_partitions(table: pa.Table, roles: Roles) -> np.ndarray:
    """Rows whose partition is filled in, but names neither side."""
    if not roles.partition:
        return np.zeros(table.num_rows, bool)
    return _look_up(table[roles.partition], PARTITIONS, blank=Side.UNASSIGNED) == _UNKNOWN


def unknown_flags(table: pa.Table, roles: Roles) -> np.ndarray:
    """Rows whose excluded flag is filled in, but is neither true nor false."""
    return _excluded_flags(table, roles) == _UNKNOWN


def holdout_parts(table: pa.Table, roles: Roles) -> pa.Array | None:
    """`TRAIN`, `VALIDATION` or null for each row, if the partition column marks both parts."""
    if not roles.partition:
        return None
    positions, levels = codes(table[roles.partition])
    parts = [HOLDOUT_PARTS.get(loosely(level)) for level in as_text(levels).to_pylist()]
    if not {TRAIN, VALIDATION} <= set(parts):
        return None
    return from_numpy(np.array(parts, object)).take(from_numpy(positions, positions < 0))


def infer_task(column: Column) -> Task:
    """Two values make a binary task and more words a multiclass one. More numbers are taken as a quantity."""
    numeric = pa.types.is_floating(column.type) or pa.types.is_integer(column.type)
    if numeric or pa.types.is_timestamp(column.type):
        values = numbers(pc.drop_null(column))
        extremes_only = len(values) and ((values == values.min()) | (values == values.max())).all()
        two_classes = extremes_only and (values.min() != values.max() or values[0] in (0, 1))
        return Task.BINARY if two_classes else Task.REGRESSION
    return Task.BINARY if len(codes(column)[1]) <= 2 else Task.MULTICLASS


def _excluded_flags(table: pa.Table, roles: Roles) -> np.ndarray:
    if not roles.excluded:
        return np.zeros(table.num_rows, np.int8)
    found = _look_up(table[roles.excluded], TRUTH, blank=0)
    if has(table, companion := unreadable_name(roles.excluded)):
        return np.where(missing(table[companion]), found, _look_up(table[companion], TRUTH, blank=0))
    return found


def _look_up(column: Column, meanings: Mapping[str, int], *, blank: int, unknown: int = _UNKNOWN) -> np.ndarray:
    positions, levels = codes(column)
    words = as_text(levels).to_pylist()
    # A leading minus is no word separator: -1 is not 1.
    found = [unknown if word.startswith("-") else meanings.get(loosely(word), unknown) for word in words]
    return np.array([*found, blank], np.int8)[positions]
