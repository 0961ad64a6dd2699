"""Neighbours in time or space that the folds have scattered."""

import numpy as np

from audit.checks import pictures
from audit.checks.chance import correlation_surprise, surprise_needed
from audit.checks.check import Fault, Faults, NeedsError, Severity, check
from audit.checks.dependence.boundaries import coordinates
from audit.checks.frame import Column
from audit.checks.outline import has_boundary
from audit.checks.subject import BOUNDARY, Subject
from audit.checks.target import Target
from audit.checks.wording import named

#: The correlation between the targets of neighbours that a boundary separates.
LEAST_LIKENESS = 0.3
#: Folds scatter neighbours when they separate at least this share of what random folds would.
LEAST_SCATTER = 0.5


@check(
    "ignored-autocorrelation",
    Severity.WARNING,
    title="The folds scatter neighbours that are alike",
    sees="Rows next to each other in time or on the map whose targets correlate by 0.3 or more, and which the "
    "folds separate at least half as often as random folds would.",
    harm="A held-out row can be guessed from its neighbours in training. The score then measures filling in "
    "gaps, and says little about a later period or another region.",
    repair="Save forward folds for time, or block folds with a buffer for space.",
    false_alarm="Filling in between known dates or places is exactly what the model is for.",
    remedies=("folds", "accept"),
)
def ignored_autocorrelation(subject: Subject) -> Faults:
    if not subject.roles.date and not subject.roles.coordinates:
        raise NeedsError("a date column or coordinates")
    target, rows = subject.target.steady, subject.labelled
    parts = subject.outline.part_column(rows)
    if not has_boundary(parts.values):
        raise NeedsError(BOUNDARY)
    dates = [column for column in rows.columns(subject.roles.columns("date")) if not column.is_text]
    series = rows.columns([name for name in subject.roles.columns("group", "site") if name not in subject.protected])
    for where, axes, units in (("in time", dates, series), ("on the map", list(coordinates(subject, rows) or ()), [])):
        if axes and (likeness := _likeness(_path(axes, parts), parts.values, target, units)):
            yield Fault(
                message=f"Neighbours {where}, by {named([axis.name for axis in axes])}, have alike targets "
                f"(a correlation of {likeness:.2f}), and the folds put them on both sides of a boundary.",
                columns=[axis.name for axis in axes],
                rows=rows.positions,
                picture=_picture(f"Folds {where}", axes, rows[subject.roles.target], parts),
            )


def _picture(title: str, axes: list[Column], target: Column, parts: Column) -> pictures.Picture:
    if len(axes) == 2:
        return pictures.scatter(title, axes[0], axes[1], parts, same_scale=True)
    return (
        pictures.extents(title, axes[0], parts) if target.is_text else pictures.scatter(title, axes[0], target, parts)
    )


def _path(axes: list[Column], parts: Column) -> np.ndarray:
    """The rows in an order that keeps neighbours together. Ties are shuffled, so the file's order tells nothing."""
    rows = np.flatnonzero(~np.logical_or.reduce([column.missing for column in (*axes, parts)]))
    if not len(rows):
        return rows
    keys = _z_order(axes[0].values[rows], axes[1].values[rows]) if len(axes) == 2 else axes[0].values[rows]
    shuffled = np.random.default_rng(0).permutation(len(rows))
    return rows[shuffled[np.argsort(keys[shuffled])]]


def _z_order(east: np.ndarray, north: np.ndarray) -> np.ndarray:
    """Places along a curve that fills the map, found by interleaving the bits of the two coordinates."""
    scale = (2**31 - 1) / (max(np.ptp(east), np.ptp(north)) or 1)
    keys = np.zeros(len(east), dtype=np.int64)
    for offset, axis in enumerate((east, north)):
        bits = ((axis - axis.min()) * scale).astype(np.int64)
        for shift in (16, 8, 4, 2, 1):
            bits |= bits << shift
            bits &= (2**64 - 1) // (2**shift + 1)
        keys |= bits << offset
    return keys


def _likeness(path: np.ndarray, parts: np.ndarray, target: Target, units: list[Column]) -> float:
    """Along the whole path, or else within each site or group, which may each have a series of its own."""
    found = _likeness_across(path, parts, target, np.zeros(len(parts), dtype=np.int8))
    for unit in units:
        found = found or _likeness_across(_by_unit(path[~unit.missing[path]], unit.codes), parts, target, unit.codes)
    return found


def _by_unit(rows: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Each unit's rows together, still in their order. With places in the low bits, a sort does an argsort's work."""
    packed = (units[rows].astype(np.int64) << 32) | np.arange(len(rows))
    return rows[np.sort(packed) & (2**32 - 1)]


def _likeness_across(path: np.ndarray, parts: np.ndarray, target: Target, units: np.ndarray) -> float:
    """The correlation of neighbours across a boundary, or zero if it is no cause for concern."""
    along, unit = parts[path], units[path]
    neighbours = unit[1:] == unit[:-1]
    across = np.flatnonzero(neighbours & (along[1:] != along[:-1]))
    at_random = neighbours.sum() * (1 - ((np.bincount(along) / len(path)) ** 2).sum())
    if not len(across) or len(across) < LEAST_SCATTER * at_random:
        return 0.0
    first, second = path[across], path[across + 1]
    near = target.distances(first, second).mean()
    if near > (1 - LEAST_LIKENESS) * 2 * target.variance:
        return 0.0
    # The same rows paired at random within each unit, so that a unit's own level cannot pass for likeness.
    shuffled = _by_unit(np.random.default_rng(0).permutation(second), units)
    unrelated = target.distances(first, shuffled)[first != shuffled].mean()
    likeness = 1 - near / (min(unrelated, 2 * target.variance) or np.nan)
    significant = likeness >= LEAST_LIKENESS and correlation_surprise(likeness**2, len(across)) > surprise_needed(4)
    return float(likeness) if significant else 0.0
