"""The totals that metrics are made of, for each unit or for all rows as one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from registry.core.claims import Task
from registry.core.scoring.predictions import Predictions
from registry.core.scoring.target import Target

#: For resampling, a ranking is cut into steps that hold at most 1/this of the positives and of the negatives.
#: Many classes get fewer steps, to bound the memory.
RANKING_STEPS = 64


@dataclass(frozen=True)
class Cases:
    """Rows to score: usable targets, as `Target.encode` gives them, beside what was predicted."""

    target: Target
    truth: np.ndarray
    predicted: np.ndarray
    probabilities: np.ndarray | None

    @classmethod
    def of(cls, target: Target, truth: np.ndarray, predictions: Predictions) -> Cases:
        return cls(target, truth, predictions.values, predictions.probabilities)

    def take(self, rows: np.ndarray) -> Cases:
        return Cases.of(self.target, self.truth[rows], Predictions(self.predicted, self.probabilities).take(rows))


#: Takes each row's unit, numbered from 0, or None for one unit. The first axis of its answer is the unit.
Tally = Callable[[Cases, np.ndarray | None], np.ndarray]


def absolute_errors(cases: Cases, units: np.ndarray | None) -> np.ndarray:
    return _sums(units, np.abs(cases.predicted - cases.truth))


def squared_errors(cases: Cases, units: np.ndarray | None) -> np.ndarray:
    return _sums(units, (cases.predicted - cases.truth) ** 2)


def signed_errors(cases: Cases, units: np.ndarray | None) -> np.ndarray:
    return _sums(units, cases.predicted - cases.truth)


def variation(cases: Cases, units: np.ndarray | None) -> np.ndarray:
    # Centred, or the sum of squares of a target far from zero would lose its digits.
    centred = cases.truth - np.median(cases.truth)
    return _sums(units, (cases.predicted - cases.truth) ** 2, centred, centred**2)


def explained(cases: Cases, units: np.ndarray | None) -> np.ndarray:
    """Terms whose mean is R², with the target's variance held at that of all these rows."""
    variance = cases.truth.var() if np.ptp(cases.truth) else np.nan
    return _sums(units, 1 - (cases.predicted - cases.truth) ** 2 / variance)


def log_losses(cases: Cases, units: np.ndarray | None) -> np.ndarray:
    tiny = np.finfo(float).eps
    return _sums(units, -np.log(np.clip(_given_to_truth(cases), tiny, 1 - tiny)))


def brier_losses(cases: Cases, units: np.ndarray | None) -> np.ndarray:
    losses = (np.asarray(cases.probabilities) ** 2).sum(axis=1) - 2 * _given_to_truth(cases) + 1
    return _sums(units, losses / 2 if cases.target.task == Task.BINARY else losses)


def hits(cases: Cases, units: np.ndarray | None) -> np.ndarray:
    """By unit, then (right, observed, predicted), then class. Many classes get one more, for those never seen."""
    width = 2 if cases.target.task == Task.BINARY else max(len(cases.target.classes), 2) + 1
    truth, predicted = cases.truth.astype(np.intp), cases.predicted.astype(np.intp)
    right = _counts(units, truth, width, truth == predicted)
    return np.stack([right, _counts(units, truth, width), _counts(units, predicted, width)], axis=1)


def rankings(cases: Cases, units: np.ndarray | None) -> np.ndarray:
    """By unit, then class, then (out of it, in it), then rank from the likeliest. Two classes need one ranking."""
    ranked_classes = [1] if cases.target.task == Task.BINARY else range(len(cases.target.classes))
    steps = None if units is None else RANKING_STEPS // (1 if len(ranked_classes) <= 10 else 4)
    members = [cases.truth == position for position in ranked_classes]
    ranks = [
        _ranks(np.asarray(cases.probabilities)[:, position], inside, steps)
        for position, inside in zip(ranked_classes, members, strict=True)
    ]
    width = max(rank.max() for rank in ranks) + 1
    counts = [_counts(units, inside * width + rank, 2 * width) for inside, rank in zip(members, ranks, strict=True)]
    return np.stack(counts, axis=1).reshape(-1, len(ranks), 2, width)


def _ranks(scores: np.ndarray, inside: np.ndarray, steps: int | None) -> np.ndarray:
    _, ranks = np.unique(-scores, return_inverse=True)
    if steps is None:
        return ranks
    by_side = [np.bincount(ranks[side], minlength=ranks.max() + 1) for side in (inside, ~inside)]
    coarse = sum((counts.cumsum() - counts) * steps // max(int(counts.sum()), 1) for counts in by_side)
    return np.unique(coarse, return_inverse=True)[1][ranks]


def _given_to_truth(cases: Cases) -> np.ndarray:
    with_unseen = np.pad(np.asarray(cases.probabilities), ((0, 0), (0, 1)))
    return with_unseen[np.arange(len(with_unseen)), cases.truth.astype(np.intp)]


def _sums(units: np.ndarray | None, *terms: np.ndarray) -> np.ndarray:
    """Each unit's number of rows, then its sum of each term."""
    if units is None:
        return np.array([[len(terms[0]), *(term.sum() for term in terms)]])
    return np.column_stack([np.bincount(units), *(np.bincount(units, term) for term in terms)])


def _counts(units: np.ndarray | None, cells: np.ndarray, width: int, weights: np.ndarray | None = None) -> np.ndarray:
    positions, count = (cells, 1) if units is None else (units * width + cells, units.max() + 1)
    return np.bincount(positions, weights, count * width).reshape(count, width).astype(float)
