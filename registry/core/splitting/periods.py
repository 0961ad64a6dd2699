"""Whole periods, and where to cut a time line between them."""

import math
from itertools import pairwise

import numpy as np

from registry.core.cells import as_number
from registry.core.errors import InputError

CALENDAR_PERIODS = ("hour", "day", "week", "month", "quarter", "year")


def calendar_periods(times: np.ndarray, period: str) -> np.ndarray:
    """The number of each time's period, in UTC. Weeks start on Monday."""
    if period not in CALENDAR_PERIODS:
        raise InputError(f"With dates, the period is one of {', '.join(CALENDAR_PERIODS)}.", setting="period")
    unit = {"hour": "h", "day": "D", "week": "D", "month": "M", "quarter": "M", "year": "Y"}[period]
    count = times.astype(np.int64).astype("datetime64[us]").astype(f"datetime64[{unit}]").astype(np.int64)
    if period == "week":
        return (count + 3) // 7  # Day 0 was a Thursday.
    return count // 3 if period == "quarter" else count


def numeric_periods(times: np.ndarray, period: str) -> np.ndarray:
    length = as_number(period)
    if not 0 < length < math.inf:
        raise InputError(
            "Time is a number in this table, so give the period as a length in the same unit, such as 1.",
            setting="period",
        )
    return np.floor((times / length).round(9))


def cut(periods: np.ndarray, classes: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Each row's span: consecutive periods, as near each share of the rows as lets every span hold every class.

    Periods are numbered from 0 in time order, and there are at least as many as there are shares.
    """
    before = np.r_[0, np.cumsum(np.bincount(periods))]
    wanted = [int(np.abs(before - rows).argmin()) for rows in np.cumsum(shares)[:-1] * len(periods)]
    holders = [np.unique(periods[classes == code]) for code in range(classes.max() + 1)]
    starts = _starts([np.arange(len(before) - 1), *holders], wanted) or _starts([np.arange(len(before) - 1)], wanted)
    return np.searchsorted(starts, periods, side="right")


def _starts(holders: list[np.ndarray], wanted: list[int]) -> list[int]:
    """Starts near those wanted, such that each span has a period from each of the holders; none if impossible."""
    latest = [int(holders[0][-1]) + 1]
    for _ in range(len(wanted) + 1):
        earlier = [np.searchsorted(periods, latest[0]) - 1 for periods in holders]
        if min(earlier) < 0:
            return []
        latest.insert(0, int(min(periods[index] for periods, index in zip(holders, earlier, strict=True))))
    starts = [0]
    for want, limit in zip(wanted, latest[1:], strict=False):
        earliest = max(periods[np.searchsorted(periods, starts[-1])] for periods in holders) + 1
        starts.append(int(np.clip(want, earliest, limit)))
    return starts[1:]


def in_time_order(codes: np.ndarray, times: np.ndarray, count: int) -> np.ndarray:
    """The folds from earliest to latest. Folds that overlap are refused."""
    first, last = np.full(count, np.inf), np.full(count, -np.inf)
    np.minimum.at(first, codes, times)
    np.maximum.at(last, codes, times)
    order = np.argsort(first)
    if any(last[earlier] >= first[later] for earlier, later in pairwise(order)):
        raise InputError(
            "These folds overlap in time, so a model would train on the future. Draw forward folds instead.",
            setting="strategy",
        )
    return order
