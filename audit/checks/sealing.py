"""Divides a table into the views that checks get. No check ever holds the table itself."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import pyarrow as pa

from audit.checks.design import Design
from audit.checks.frame import Column, Frame
from audit.checks.outline import Outline
from audit.checks.subject import Predictors, Subject
from registry.core.arrays import as_text, blank_out, flags, from_numpy, numbers
from registry.core.cells import as_number
from registry.core.claims import Claim, Task
from registry.core.modelling import infer_task, unknown_flags, unknown_partitions
from registry.core.roles import Roles, loosely
from registry.core.scoring.target import has_missing_code
from registry.core.table import (
    EXCLUDED,
    FOLD,
    ID,
    KEY,
    REASON,
    SHORT,
    SIDE,
    Kind,
    has,
    headers,
    kind_of,
    unreadable_name,
    with_column,
)

Cells = Callable[[Sequence[str]], pa.Table]


def divide(table: pa.Table, roles: Roles, design: Design) -> tuple[Subject, Predictors]:
    excluded = flags(table[EXCLUDED])
    sealed = np.zeros(len(table), dtype=bool) if design.sealed is None else np.asarray(design.sealed, dtype=bool)
    whole = Frame([*headers(table), KEY], np.arange(len(table)), lambda name: Column.read(table, name))
    included, labels = whole.subset(~excluded), _label_columns(headers(table), roles, design)
    names, claim = _predictors(headers(table), roles, design), design.claim or Claim.default_for(roles)

    def cells(rows: np.ndarray) -> Cells:
        return lambda columns: _without_codes(_cells(table, columns, rows & ~sealed), roles, design)

    subject = Subject(
        roles=roles,
        design=replace(design, sealed=None),
        claim=claim,
        protected=list(claim.protected_columns(roles) if design.protects is None else design.protects),
        predictors=names,
        outline=_outline(table, roles, design, included, excluded),
        visible=_relabelled(included.subset(~sealed[~excluded]), labels, cells(~excluded)),
        visible_excluded=_relabelled(whole.subset(excluded & ~sealed), labels, cells(excluded)),
        visible_table=cells(~excluded),
        task=design.task or _task(cells(~excluded)([roles.target]), roles.target),
    )
    comparable = [name for name in names if name not in labels] if sealed.any() else names
    return subject, Predictors(_only(included, comparable), _only(whole, comparable))


def _label_columns(columns: list[str], roles: Roles, design: Design) -> set[str]:
    outcomes = design.derivation.outcome_columns if design.derivation else []
    loose = set(map(loosely, [*roles.columns("target", "label_time"), *design.label_columns, *outcomes]))
    return {name for name in columns if loosely(name) in loose}


def _predictors(columns: list[str], roles: Roles, design: Design) -> list[str]:
    """Unless it is listed or registered itself, a column that only dates a predictor is not one."""
    register = design.register or {}
    stamps = {entry.timestamp_column for entry in register.values()} - register.keys()
    unlisted = [name for name in roles.predictor_columns(columns) if name not in stamps]
    present = set(columns)
    return [name for name in dict.fromkeys(design.feature_columns or roles.predictors or unlisted) if name in present]


def _relabelled(frame: Frame, labels: set[str], cells: Cells) -> Frame:
    """Label columns are read afresh from these rows alone, so that nothing of a sealed label shapes them."""

    def load(name: str) -> Column:
        return Column.read(cells([name]), name) if name in labels else frame[name]

    return Frame(list(frame.names), frame.positions, load)


def _outline(table: pa.Table, roles: Roles, design: Design, included: Frame, excluded: np.ndarray) -> Outline:
    rows = ~excluded if excluded.any() else slice(None)
    nowhere = np.zeros(len(included), dtype=bool)

    def marked(name: str, test: Callable[[pa.ChunkedArray], pa.ChunkedArray]) -> np.ndarray:
        return flags(test(table[name]))[rows] if has(table, name) else nowhere

    def unreadable(name: str) -> np.ndarray:
        return marked(unreadable_name(name), pa.ChunkedArray.is_valid)

    @cache
    def blank(name: str) -> np.ndarray:
        return marked(name, pa.ChunkedArray.is_null) & ~unreadable(name) if table[name].null_count else nowhere

    unknown = ((roles.partition, unknown_partitions, ~excluded), (roles.excluded, unknown_flags, True))
    return Outline(
        open=_only(included, [*roles.open_columns, KEY]),
        kinds={name: kind_of(table, name) for name in headers(table)},
        side=numbers(table[SIDE]).astype(np.int8)[rows],
        fold=Column.read(_cells(table, [FOLD], ~excluded), FOLD) if has(table, FOLD) else None,
        ids=_cells(table, [ID], ~excluded)[ID] if has(table, ID) else None,
        short=marked(SHORT, lambda column: column),
        blank=blank,
        unreadable=unreadable,
        unknown_words={name: np.flatnonzero(find(table, roles) & among) for name, find, among in unknown if name},
        excluded=np.flatnonzero(excluded),
        reasons=Column.read(_cells(table, [REASON], excluded), REASON),
        withheld=design.withheld,
    )


def _only(frame: Frame, names: Sequence[str]) -> Frame:
    return Frame([name for name in names if name in frame.names], frame.positions, lambda name: frame[name])


def _cells(table: pa.Table, names: Sequence[str], rows: np.ndarray) -> pa.Table:
    """Text comes out plain, since a dictionary would keep the values, and the order, of the rows left out."""
    cells = table.select(list(dict.fromkeys(names)))
    if rows.all():
        return cells
    cells = cells.filter(from_numpy(rows))
    plain = [as_text(cells[name]) if kind_of(cells, name) is Kind.TEXT else cells[name] for name in cells.column_names]
    return pa.Table.from_arrays(plain, cells.column_names)


def _without_codes(cells: pa.Table, roles: Roles, design: Design) -> pa.Table:
    """The target's missing codes become missing."""
    if not design.missing_codes or not has(cells, roles.target):
        return cells
    target, codes = cells[roles.target], [str(code) for code in design.missing_codes]
    if kind_of(cells, roles.target) is Kind.TEXT:
        target = as_text(target)
        coded = has_missing_code(target, codes)
    else:
        coded = np.isin(numbers(target), [as_number(code) for code in codes])
    return with_column(cells, roles.target, blank_out(target, coded))


def _task(cells: pa.Table, target: str) -> Task | None:
    return infer_task(cells[target]) if cells[target].null_count < len(cells) else None
