"""Intervals from resampling whole units, so that rows that belong together are not counted as separate evidence."""

from typing import NamedTuple

import numpy as np

from registry.core.scoring.metrics import Metric
from registry.core.scoring.totals import Cases

LEVEL = 0.95
RESAMPLES = 2000
FEWEST_UNITS = 5
#: More units than this are dealt at random into this many bundles, which are as independent as the units were.
MOST_BUNDLES = 1000
_LEAST_SHARE_DEFINED = 0.9
_RESAMPLES_AT_ONCE = 250


class Interval(NamedTuple):
    low: float | None
    high: float | None
    #: Why there are no bounds.
    why: str | None = None


class Resampler:
    """One set of draws of whole units. Scores from the same resampler are paired, draw for draw."""

    def __init__(self, units: np.ndarray, *, name: str = "units", seed: int = 0) -> None:
        random = np.random.default_rng(seed)
        distinct, numbered = np.unique(units, return_inverse=True)
        self.name, self.count = name, len(distinct)
        bundles = min(self.count, MOST_BUNDLES)
        self._bundle_of_row = (random.permutation(self.count) % MOST_BUNDLES)[numbered]
        draws = random.integers(max(bundles, 1), size=(RESAMPLES, bundles))
        self._weights = np.array([np.bincount(draw, minlength=bundles) for draw in draws], dtype=float)

    def scores(self, metric: Metric, cases: Cases) -> np.ndarray:
        """The metric on each resample; not finite where it is undefined."""
        exact = metric.score(cases).value
        if exact is None:
            return np.full(RESAMPLES, np.nan)
        with np.errstate(all="ignore"):
            totals = metric.tally(cases, self._bundle_of_row)
            batches = np.split(self._weights, RESAMPLES // _RESAMPLES_AT_ONCE)
            scores = np.concatenate([metric.formula(np.tensordot(batch, totals, 1)) for batch in batches])
            # Long rankings are resampled in steps, which shifts every score by the same small amount.
            return scores + (exact - metric.formula(totals.sum(axis=0, keepdims=True))[0])

    def interval(self, scores: np.ndarray) -> Interval:
        if self.count < FEWEST_UNITS:
            why = f"an interval needs at least {FEWEST_UNITS} {self.name}, and these rows have {self.count}"
            return Interval(None, None, why)
        defined = scores[np.isfinite(scores)]
        if len(defined) < _LEAST_SHARE_DEFINED * len(scores):
            return Interval(None, None, f"the metric is undefined on too many resamples of the {self.name}")
        tail = _tail(self.count)
        low, high = np.quantile(defined, [tail, 1 - tail])
        return Interval(float(low), float(high))


def _tail(units: int) -> float:
    """The share cut from each end. Plain percentiles are too narrow on few units, so they widen as Student's t does."""
    from scipy.special import ndtr, stdtrit

    return float(ndtr(np.sqrt(units / (units - 1)) * stdtrit(units - 1, (1 - LEVEL) / 2)))
