"""The rows that a boundary must leave out."""

from collections.abc import Iterator

import numpy as np

from registry.core import geometry
from registry.core.splitting.assignment import Drop
from registry.core.splitting.rows import Rows


def drops(rows: Rows, train: np.ndarray, held: np.ndarray) -> dict[Drop, np.ndarray]:
    """By reason, the positions that may take no part when these rows train and those are held out.

    A row is given once, under the first reason that applies.
    """
    found: dict[Drop, np.ndarray] = {}
    remaining = train | held
    for reason, mask in _objections(rows, train, held):
        if len(positions := np.flatnonzero(mask & remaining)):
            found[reason] = positions
            remaining[positions] = False
    return found


def _objections(rows: Rows, train: np.ndarray, held: np.ndarray) -> Iterator[tuple[Drop, np.ndarray]]:
    design = rows.design
    if design.protected_columns(rows.roles) and (design.crossed or design.chronological):
        yield Drop.MIXED, train & sharing_a_unit(rows, held)
    if design.chronological:
        yield Drop.GAP, train & (rows.times >= rows.times[held].min() - rows.gap)
    if (design.chronological or design.cutoff) and rows.label_times is not None:
        yield Drop.LATE_LABEL, _late(rows, rows.label_times, train, held)
    if design.buffer:
        yield Drop.BUFFER, near(rows, train, held)


def sharing_a_unit(rows: Rows, others: np.ndarray) -> np.ndarray:
    shared = np.zeros(len(rows), dtype=bool)
    for units in rows.protected:
        shared |= units.touched_by(others)
    return shared


def near(rows: Rows, asked: np.ndarray, others: np.ndarray) -> np.ndarray:
    close = np.zeros(len(rows), dtype=bool)
    close[asked] = geometry.within(rows.points[asked], rows.points[others], rows.design.buffer)
    return close


def _late(rows: Rows, label_times: np.ndarray, train: np.ndarray, held: np.ndarray) -> np.ndarray:
    """A label with no time never arrived, and one that arrives at the cutoff is in time."""
    late = np.zeros(len(rows), dtype=bool)
    if rows.design.cutoff:
        late |= ~(label_times <= rows.instant(rows.design.cutoff, "cutoff"))
    if rows.design.chronological:
        late |= train & ~(label_times <= rows.times[held].min())
    return late
