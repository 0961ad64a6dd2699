"""Folds as tables: one to store, and the two that people are given.

All are made from one list of statements, each saying what one row does in one split. Training is
never stated, since it is what a row does otherwise.
"""

import json
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from registry.core.arrays import as_text, from_numpy, numbers, scalar, texts, whole
from registry.core.roles import Roles
from registry.core.splitting.assignment import ABSENT, TRAIN, TRAIN_NAME, Assignment, Drop
from registry.core.splitting.design import FoldDesign
from registry.core.splitting.folds import Folds
from registry.core.splitting.rows import BLOCK, Rows
from registry.core.table import ID, KEY, SIDE, Side, has

#: A statement's `use` is 0 if the row belongs to the fold, or else 1 plus its reason's index here. Only append.
REASONS = (Drop.BUFFER, Drop.GAP, Drop.LATE_LABEL, Drop.MIXED)
FIELDS = ("repeat", "outer", "inner", "use")
METADATA = b"foldlock:folds"


def to_table(folds: Folds, table: pa.Table, *, key: str = KEY) -> pa.Table:
    """The folds of this table, by row key, with the design and the folds' names in the schema's metadata."""
    statements = _statements(folds)
    keyed = statements.set_column(0, key, table[key].take(statements["position"]))
    about = {"design": folds.design.as_json(), "repeats": [_outline(assignment) for assignment in folds.repeats]}
    return keyed.replace_schema_metadata({METADATA: json.dumps(about, sort_keys=True)})


def from_table(stored: pa.Table, table: pa.Table, *, key: str = KEY) -> Folds:
    """Stored folds laid over a table whose rows may since have been excluded, added or reordered."""
    about = json.loads(stored.schema.metadata[METADATA])
    repeats = [_unfilled(outline, len(table)) for outline in about["repeats"]]
    positions = np.nan_to_num(numbers(pc.index_in(stored[key], whole(table[key]))), nan=-1).astype(np.intp)
    fields = np.column_stack([numbers(stored[name]).astype(np.int16) for name in FIELDS])
    starts = np.r_[0, np.flatnonzero((fields[1:] != fields[:-1]).any(axis=1)) + 1]
    for (repeat, outer, inner, use), run in zip(fields[starts].tolist(), np.split(positions, starts[1:]), strict=True):
        assignment, fold = (repeats[repeat], outer) if inner == ABSENT else (repeats[repeat].inner[outer], inner)
        if use:
            assignment.dropped.setdefault(fold, {})[REASONS[use - 1]] = run[run >= 0]
        else:
            assignment.codes[run[run >= 0]] = fold
    return Folds(FoldDesign.from_json(about["design"]), repeats)


def registry_table(folds: Folds, table: pa.Table, roles: Roles, *, version: int = 1) -> pa.Table:
    """`fold_registry.csv`. The table is the rows that were divided, in that order, with any test rows among them."""
    developing = numbers(table[SIDE]) != Side.TEST
    place = from_numpy(np.cumsum(developing) - 1, ~developing)
    made = _made_blocks(Rows(table, roles, folds.design), developing)
    return pa.table(
        {
            "observation_id": _text(table, ID),
            "development_or_test": texts(["test", "development"]).take(from_numpy(developing.view(np.int8))),
            "outer_fold": folds.labels().take(place),
            "group": _text(table, roles.group),
            "spatial_block": _text(table, roles.block) if made is None else made.take(place),
            "assignment_method": _repeated(folds.design.strategy, len(table)),
            "assignment_version": _repeated(str(version), len(table)),
        }
    )


def companion_table(folds: Folds, table: pa.Table) -> pa.Table:
    """What the registry has no column for: later repeats, inner folds, and dropped rows. It may have no rows."""
    ids = as_text(table[ID])
    parts = [
        pa.table(
            {
                "observation_id": ids.take(from_numpy(positions)),
                "repeat": _repeated(str(repeat + 1), len(positions)),
                "outer_fold": _repeated(_name(folds.repeats[repeat], outer), len(positions)),
                "inner_fold": _repeated(_inner_name(folds.repeats[repeat], outer, inner), len(positions)),
                "status": _repeated(f"dropped_{REASONS[use - 1]}" if use else "assigned", len(positions)),
            }
        )
        for (repeat, outer, inner, use), positions in _runs(folds)
        if repeat or inner != ABSENT or use
    ]
    return pa.concat_tables(parts) if parts else pa.table({})


def _made_blocks(rows: Rows, developing: np.ndarray) -> pa.Array | None:
    if not rows.needs_blocks:
        return None
    rows = rows if developing.all() else rows.take(np.flatnonzero(developing))
    if any(blank.any() for blank in rows.blanks().values()):
        return pa.nulls(len(rows), pa.string())
    return as_text(rows.with_blocks().table[BLOCK])


def _runs(folds: Folds) -> Iterator[tuple[tuple[int, int, int, int], np.ndarray]]:
    """Each (repeat, outer fold, inner fold, use) with the positions that it holds for."""
    for repeat, assignment in enumerate(folds.repeats):
        for outer, use, positions in _uses(assignment):
            yield (repeat, outer, ABSENT, use), positions
        for outer, nested in assignment.inner.items():
            for inner, use, positions in _uses(nested):
                yield (repeat, outer, inner, use), positions


def _uses(assignment: Assignment) -> Iterator[tuple[int, int, np.ndarray]]:
    for fold in range(TRAIN, len(assignment.names)):
        yield fold, 0, np.flatnonzero(assignment.codes == fold)
        for reason, positions in assignment.dropped.get(fold, {}).items():
            yield fold, REASONS.index(reason) + 1, positions


def _statements(folds: Folds) -> pa.Table:
    fields, runs = zip(*_runs(folds), strict=True)
    columns = np.repeat(np.array(fields, dtype=np.int16).T, [len(run) for run in runs], axis=1)
    return pa.table([from_numpy(values) for values in (np.concatenate(runs), *columns)], names=["position", *FIELDS])


def _outline(assignment: Assignment) -> dict:
    inner = [_outline(nested) for nested in assignment.inner.values()]
    return {"names": assignment.names, "chronological": assignment.chronological, "inner": inner}


def _unfilled(outline: dict, rows: int) -> Assignment:
    inner = {fold: _unfilled(nested, rows) for fold, nested in enumerate(outline["inner"])}
    return Assignment(outline["names"], np.full(rows, ABSENT, dtype=np.int16), outline["chronological"], inner=inner)


def _name(assignment: Assignment, fold: int) -> str:
    return TRAIN_NAME if fold == TRAIN else assignment.names[fold]


def _inner_name(assignment: Assignment, outer: int, inner: int) -> str:
    return "" if inner == ABSENT else _name(assignment.inner[outer], inner)


def _repeated(text: str, count: int) -> pa.Array:
    return pa.repeat(scalar(text), count)


def _text(table: pa.Table, name: str | None) -> pa.Array:
    return as_text(table[name]) if name and has(table, name) else pa.nulls(len(table), pa.string())
