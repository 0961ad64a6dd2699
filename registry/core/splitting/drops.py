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
    if design.chronological and rows.label_times is not None:
        yield Drop.LATE_LABEL, past_the_cutoff(rows) | (train & ~(rows.label_times <= rows.times[held].min()))
    elif design.cutoff:
        yield Drop.LATE_LABEL, past_the_cutoff(rows)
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


def past_the_cutoff(rows: Rows) -> np.ndarray:
    """The rows whose label misses the fit cutoff. One with no time never arrived; one at the cutoff is in time."""
    if not rows.design.cutoff or rows.label_times is None:
        return np.zeros(len(rows), dtype=bool)
    return ~(rows.label_times <= rows.instant(rows.design.cutoff, "cutoff"))
