"""What one sort of a numeric column tells. Checks share it, and the sorted values are not kept."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

#: How many distinct values are kept from each end.
TAIL = 14
_SCALES = 10.0 ** np.arange(11)[:, None]


class Tally(NamedTuple):
    values: np.ndarray
    counts: np.ndarray


@dataclass(frozen=True, kw_only=True)
class Summary:
    filled: int
    distinct: int
    #: Pairs of rows with the same value.
    tied_pairs: float
    mean: float
    #: The standard deviation.
    deviation: float
    median: float
    #: Like the deviation, but from quartiles of the distinct values, so neither outliers nor a heap of zeros move it.
    spread: float
    #: The same from quartiles of the rows. In a long table it is the smaller, as the middle values repeat most.
    bulk: float
    #: The last decimal place that values use, such as 0.01; zero if they are not rounded.
    step: float
    #: The usual distance from one distinct value to the next.
    spacing: float
    #: From each end inwards.
    lowest: Tally
    highest: Tally
    #: The two most frequent values.
    commonest: Tally
    nearest_mean: Tally

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, values: np.ndarray) -> Self | None:
        """None if every value is missing."""
        ordered = np.sort(values)
        ordered = ordered[: np.searchsorted(ordered, np.nan)]
        if not len(ordered):
            return None
        levels, counts = tally_sorted(ordered)
        mean, stride = float(ordered.mean()), 1 + len(levels) // 128
        median = float(ordered[len(ordered) // 2])
        bulk = float(ordered[3 * len(ordered) // 4] - ordered[len(ordered) // 4]) / 1.35
        ordered -= mean
        nearest = min(int(np.searchsorted(levels, mean)), len(levels) - 1)
        if nearest > 0 and mean - levels[nearest - 1] < levels[nearest] - mean:
            nearest -= 1
        common = _two_largest(counts)
        gaps = np.sort(levels[1::stride] - levels[:-1:stride])
        return cls(
            filled=len(ordered),
            distinct=len(levels),
            tied_pairs=float(counts @ counts - len(ordered)) / 2,
            mean=mean,
            deviation=float(np.sqrt(np.einsum("i,i", ordered, ordered) / len(ordered))),
            median=median,
            spread=float(levels[3 * len(levels) // 4] - levels[len(levels) // 4]) / 1.35,
            bulk=bulk,
            step=rounding_step(levels[::stride], strays=1 if len(levels) > 10 else 0),
            spacing=float(gaps[len(gaps) // 2]) if len(gaps) else 0.0,
            lowest=Tally(levels[:TAIL].copy(), counts[:TAIL].copy()),
            highest=Tally(levels[::-1][:TAIL].copy(), counts[::-1][:TAIL].copy()),
            commonest=Tally(levels[common], counts[common]),
            nearest_mean=Tally(levels[[nearest]], counts[[nearest]]),
        )

    @property
    def width(self) -> float:
        return float(self.highest.values[0] - self.lowest.values[0])


def tally_sorted(ordered: np.ndarray) -> Tally:
    edges = np.ones(len(ordered) + 1, dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=edges[1:-1])
    starts = np.flatnonzero(edges)
    return Tally(ordered[starts[:-1]], np.diff(starts))


def rounding_step(values: np.ndarray, strays: int = 0) -> float:
    """The coarsest decimal place that holds all these values but so many; zero if none does."""
    scaled = values * _SCALES
    misfits = (np.abs(scaled - np.rint(scaled)) > 1e-14 * np.abs(scaled)).sum(axis=1)
    fitting = np.flatnonzero(misfits <= strays)
    return float(1 / _SCALES[fitting[0], 0]) if len(fitting) else 0.0


def _two_largest(counts: np.ndarray) -> list[int]:
    first = int(counts.argmax())
    others = counts.copy()
    others[first] = 0
    return [first, int(others.argmax())][: len(counts)]
