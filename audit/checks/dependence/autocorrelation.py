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
    for where, axes in (("in time", dates), ("on the map", list(coordinates(subject, rows) or ()))):
        if axes and (likeness := _likeness_across(_path(axes, parts), parts.values, target)):
            drawn = axes if len(axes) == 2 else [*axes, rows[subject.roles.target]]
            title = f"Folds {where}"
            yield Fault(
                message=f"Neighbours {where}, by {named([axis.name for axis in axes])}, have alike targets "
                f"(a correlation of {likeness:.2f}), and the folds put them on both sides of a boundary.",
                columns=[axis.name for axis in axes],
                rows=rows.positions,
                picture=pictures.extents(title, axes[0], parts)
                if drawn[1].is_text
                else pictures.scatter(title, drawn[0], drawn[1], parts, same_scale=len(axes) == 2),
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


def _likeness_across(path: np.ndarray, parts: np.ndarray, target: Target) -> float:
    """The correlation of neighbours across a boundary, or zero if it is no cause for concern."""
    along = parts[path]
    across = np.flatnonzero(along[1:] != along[:-1])
    if not len(across) or len(across) < LEAST_SCATTER * len(path) * (1 - ((np.bincount(along) / len(path)) ** 2).sum()):
        return 0.0
    first, second = path[across], path[across + 1]
    # Measured against the same rows paired at a distance, so that a rare class cannot pass for likeness.
    unrelated = target.distances(first, np.random.default_rng(0).permutation(second)).mean()
    likeness = 1 - target.distances(first, second).mean() / (min(unrelated, 2 * target.variance) or np.nan)
    significant = likeness >= LEAST_LIKENESS and correlation_surprise(likeness**2, len(across)) > surprise_needed(2)
    return float(likeness) if significant else 0.0
