"""How surprising an observation would be in a clean table.

Surprise is the negative logarithm of a probability, or of a Chernoff bound on it. A statistical warning needs
both a surprise, which keeps small tables quiet, and a stated size of effect, which keeps large ones quiet.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

#: The chance that one check may take of a false alarm on one table.
FALSE_ALARM_RATE = 1e-3


def surprise_needed(tries: float = 1) -> float:
    """What the best of this many tries must reach."""
    return math.log(max(tries, 1) / FALSE_ALARM_RATE)


def count_surprise(seen: float, expected: float) -> float:
    """Of a Poisson count this far from its mean, on either side."""
    expected = max(expected, 1e-300)
    return (seen * math.log(seen / expected) if seen else 0) - seen + expected


def is_excess(seen: float, expected: float, *, times: float, tries: float = 1) -> bool:
    """Whether a count is beyond chance, and at least so many times what was expected."""
    return seen > times * expected and count_surprise(seen, expected) > surprise_needed(tries)


def rate_surprise(hits: ArrayLike, size: ArrayLike, all_hits: ArrayLike, all_size: int) -> np.ndarray:
    """Of a part's rate differing this much from the rest's: half the G statistic."""
    hits, size, all_hits = np.asarray(hits), np.asarray(size), np.asarray(all_hits)
    apart = _log_likelihood(hits, size) + _log_likelihood(all_hits - hits, all_size - size)
    return apart - _log_likelihood(all_hits, np.asarray(all_size))


def correlation_surprise(squared: float, size: float) -> float:
    return -max(size - 3, 0) / 2 * math.log1p(-min(squared, 1 - 1e-12))


def log_choose(size: float, chosen: float) -> float:
    return math.lgamma(size + 1) - math.lgamma(chosen + 1) - math.lgamma(size - chosen + 1)


def sample_rows(size: int, most: int) -> np.ndarray:
    """Up to `most` positions below `size`, ascending, and the same every time."""
    if size <= most:
        return np.arange(size)
    return np.sort(np.random.default_rng(0).choice(size, most, replace=False))


def _log_likelihood(hits: np.ndarray, size: np.ndarray) -> np.ndarray:
    return _x_log_x(hits) + _x_log_x(size - hits) - _x_log_x(size)


def _x_log_x(count: np.ndarray) -> np.ndarray:
    return count * np.log(np.maximum(count, 1))
