"""Intervals from resampling whole units, so that rows that belong together are not counted as separate evidence."""

from typing import NamedTuple

import numpy as np
lazy from scipy.special import ndtr, stdtrit

from registry.core.scoring.metrics import Metric
from registry.core.scoring.totals import Cases

LEVEL = 0.95
RESAMPLES = 2000
FEWEST_UNITS = 5
#: More units than this are dealt at random into this many bundles, which are as independent as the units were.
MOST_BUNDLES = 1000
_LEAST_SHARE_DEFINED = 0.9
_BATCHES = 8
_ALL = slice(None)


class Interval(NamedTuple):
    low: float | None
    high: float | None
    #: Why there are no bounds.
    why: str | None = None


class Resampler:
    """One set of draws of whole units. Scores from the same resampler are paired, draw for draw."""

    def __init__(self, units: np.ndarray, *, name: str = "units", seed: int = 0) -> None:
        random = np.random.default_rng(seed)
        distinct, self._unit_of_row = np.unique(units, return_inverse=True)
        self.name, self.count = name, len(distinct)
        bundles = min(self.count, MOST_BUNDLES)
        self._bundle_of_row = (random.permutation(self.count) % MOST_BUNDLES)[self._unit_of_row]
        draws = random.integers(max(bundles, 1), size=(RESAMPLES, bundles))
        self._weights = np.array([np.bincount(draw, minlength=bundles) for draw in draws], dtype=float)

    def scores(self, metric: Metric, cases: Cases, rows: np.ndarray | slice = _ALL) -> np.ndarray:
        """The metric on each resample of these rows, whose cases are given; not finite where it is undefined."""
        exact = metric.score(cases).value
        if exact is None:
            return np.full(RESAMPLES, np.nan)
        bundles = self._bundle_of_row[rows]
        present = np.bincount(bundles, minlength=self._weights.shape[1]) > 0
        with np.errstate(all="ignore"):
            totals = metric.tally(cases, (present.cumsum() - 1)[bundles])
            batches = np.split(self._weights if present.all() else self._weights[:, present], _BATCHES)
            scores = np.concatenate([metric.formula(np.tensordot(batch, totals, 1)) for batch in batches])
            # Long rankings are resampled in steps, which shifts every score by the same small amount.
            return scores + (exact - metric.formula(totals.sum(axis=0, keepdims=True))[0])

    def copies(self, rows: np.ndarray) -> np.ndarray:
        """How many times each resample holds these rows, on average."""
        return self._weights @ np.bincount(self._bundle_of_row[rows], minlength=self._weights.shape[1]) / len(rows)

    def interval(self, scores: np.ndarray, rows: np.ndarray | slice = _ALL) -> Interval:
        """`rows` are those that the scores rest on."""
        count = int(np.count_nonzero(np.bincount(self._unit_of_row[rows])))
        if count < FEWEST_UNITS:
            why = f"an interval needs at least {FEWEST_UNITS} {self.name}, and these rows have {count}"
            return Interval(None, None, why)
        defined = scores[np.isfinite(scores)]
        if len(defined) < _LEAST_SHARE_DEFINED * len(scores):
            return Interval(None, None, f"the metric is undefined on too many resamples of the {self.name}")
        tail = _tail(count)
        low, high = np.quantile(defined, [tail, 1 - tail])
        return Interval(float(low), float(high))


def _tail(units: int) -> float:
    """The share cut from each end. Plain percentiles are too narrow on few units, so they widen as Student's t does."""
    return float(ndtr(np.sqrt(units / (units - 1)) * stdtrit(units - 1, (1 - LEVEL) / 2)))
