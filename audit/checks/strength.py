"""How much of the target one column explains alone, whatever the shape of the relation.

Each row is predicted from the other rows nearest to it in the column, so the score is out of fold without any
folds being drawn: leaving one row out has a closed form. The score is R², which for classes is Brier skill.
"""

import numpy as np

from audit.checks.frame import Column
from audit.checks.summary import tally_sorted
from audit.checks.target import Target, Totals

#: A column with more distinct values is cut into this many cells of equal size.
MOST_CELLS = 1024
#: How many cells on each side of a row's own help to predict it. The best is taken.
REACHES = np.array([0, 1, 3, 10, 40])


def strength(column: Column, target: Target) -> float:
    """From 0 to 1. Being missing counts as one more value."""
    cells, size = _cells(column)
    scores = [_score(column, each, cells, size) for each in {target, target.steady}]
    return float(np.clip(max(scores), 0, 1))


def _cells(column: Column) -> tuple[np.ndarray, int]:
    """Cell 0 holds the missing rows; the others are in order of value."""
    if column.is_text:
        return column.values + 1, len(column.counts) + 1
    order = np.argsort(column.values)[: column.filled]
    counts = tally_sorted(column.values[order]).counts
    numbers = np.arange(len(counts))
    if len(counts) > MOST_CELLS:
        numbers = (counts.cumsum() - counts) * MOST_CELLS // len(order)
    cells = np.zeros(len(column), dtype=np.intp)
    cells[order] = np.repeat(numbers + 1, counts)
    return cells, int(cells.max()) + 1


def _score(column: Column, target: Target, cells: np.ndarray, size: int) -> float:
    totals = target.totals(cells, size)
    if totals.overall <= 0:
        return 0.0
    mean = totals.sums.sum(axis=0) / len(target)
    error = _neighbour_error(totals.at(slice(1, None)), REACHES[:1] if column.is_text else REACHES, mean)
    if not column.is_text and not target.classes and size > 3:
        error = min(error, _line_error(column.values[~column.missing], target.values[~column.missing]))
    if totals.counts[0]:
        error += _neighbour_error(totals.at(slice(1)), REACHES[:1], mean)
    return 1 - error / (totals.overall * (len(target) / (len(target) - 1)) ** 2)


def _neighbour_error(totals: Totals, reaches: np.ndarray, mean: np.ndarray) -> float:
    """The least squared error over these reaches. A row with no neighbour is given the overall mean."""
    counts, sums, squares = totals
    places = np.arange(len(counts))
    low, high = np.maximum(places - reaches[:, None], 0), np.minimum(places + reaches[:, None] + 1, len(counts))
    near_counts, near_sums = (_running(each)[high] - _running(each)[low] for each in (counts.astype(float), sums))
    errors = (
        near_counts**2 * squares
        - 2 * near_counts * np.einsum("rck,ck->rc", near_sums, sums)
        + counts * np.einsum("rck,rck->rc", near_sums, near_sums)
    ) / np.maximum(near_counts - 1, 1) ** 2
    alone = squares - 2 * sums @ mean + counts * (mean @ mean)
    return float(np.where(near_counts > 1, errors, alone).sum(axis=1).min())


def _running(values: np.ndarray) -> np.ndarray:
    return np.concatenate([np.zeros((1, *values.shape[1:])), values.cumsum(axis=0)])


def _line_error(x: np.ndarray, y: np.ndarray) -> float:
    """A straight line needs fewer rows than neighbours do, and follows a long tail to its end."""
    x, y = x - x.mean(), y - y.mean()
    scatter = np.einsum("i,i", x, x)
    if not 0 < scatter < np.inf:
        return np.inf
    residuals = (y - x * (np.einsum("i,i", x, y) / scatter)) / np.maximum(1 - 1 / len(x) - x * x / scatter, 1e-12)
    return float(np.einsum("i,i", residuals, residuals))
