"""The target of some rows, in the form that the statistics of every task share."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from audit.checks.frame import Column, renumber
from audit.checks.once import once
from registry.core.claims import Task

#: Rarer classes than the first so many are measured as one.
MOST_CLASSES = 40
#: Past twice the kurtosis of a normal curve, a few rows hold most of the variance.
HEAVY_TAILS = 6


class Totals(NamedTuple):
    """By cell: its rows, their sum (one column for each class), and their sum of squares."""

    counts: np.ndarray
    sums: np.ndarray
    squares: np.ndarray

    @property
    def within(self) -> float:
        """The sum of squares about each cell's mean."""
        return float((self.squares - (self.sums**2).sum(axis=1) / np.maximum(self.counts, 1)).sum())

    @property
    def overall(self) -> float:
        """The sum of squares about the mean of all rows."""
        return float(self.squares.sum() - (self.sums.sum(axis=0) ** 2).sum() / max(self.counts.sum(), 1))

    def at(self, cells: np.ndarray | slice) -> Totals:
        return Totals(self.counts[cells], self.sums[cells], self.squares[cells])


@dataclass(frozen=True, eq=False)
class Target:
    """Numbers about their mean, or class codes. A class counts as a vector of 0s and a 1, which gives Brier scores."""

    values: np.ndarray
    #: Zero for regression.
    classes: int

    @classmethod
    def of(cls, column: Column, task: Task) -> Target:
        if task is Task.REGRESSION and not column.is_text:
            # Scaled first, so that squares neither overflow nor vanish.
            scaled = column.values / (np.abs(column.values).max() or 1)
            return cls(scaled - scaled.mean(), 0)
        by_size = np.argsort(np.argsort(-column.counts, kind="stable"))
        return cls(renumber(column.codes, np.minimum(by_size, MOST_CLASSES - 1)), min(len(by_size), MOST_CLASSES))

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: np.ndarray) -> Target:
        return Target(self.values[rows], self.classes)

    def totals(self, cells: np.ndarray, size: int) -> Totals:
        if self.classes:
            pairs = cells.astype(np.intp) * self.classes + self.values
            by_class = np.bincount(pairs, minlength=size * self.classes).reshape(size, self.classes)
            counts = by_class.sum(axis=1)
            return Totals(counts, by_class.astype(float), counts.astype(float))
        sums, squares = (np.bincount(cells, weights, size) for weights in (self.values, self._squares))
        return Totals(np.bincount(cells, minlength=size), sums[:, None], squares)

    def distances(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Squared, between pairs of rows."""
        differences = self.values[first] - self.values[second]
        return 2.0 * (differences != 0) if self.classes else differences**2

    @once
    def variance(self) -> float:
        if self.classes:
            return float(1 - ((np.bincount(self.values) / len(self)) ** 2).sum())
        return float(self.values.var())

    @once
    def steady(self) -> Target:
        """Itself, or its ranks if it has heavy tails."""
        if self.classes or (self._squares**2).mean() <= HEAVY_TAILS * self.variance**2:
            return self
        return Target(ranks(self.values) - 0.5, 0)

    @once
    def _squares(self) -> np.ndarray:
        return self.values**2


def ranks(values: np.ndarray) -> np.ndarray:
    """From 0 to 1, with ties sharing their middle."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return ((counts.cumsum() - counts / 2) / len(values))[places]
