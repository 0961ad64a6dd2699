"""Telling a missing-value code, a change of unit and a plain shift apart, in one numeric column."""

import math
import re
from typing import NamedTuple

import numpy as np

#: The gap between two distributions, from 0 to 1, below which a difference is not worth a word.
LEAST_DISTANCE = 0.15
#: How often chance alone may raise an alarm on one column.
_FALSE_ALARM_RATE = 1e-4
_CODE = re.compile(r"-?(9{2,}(\.9+)?|8{3,}|7{3,})|-1|-9|-[12]0{2,}|-3276[78]|32767|65535|255")
_QUANTILES = np.linspace(0, 1, 2001)


class Conversion(NamedTuple):
    """live = development * factor + offset"""

    example: str
    factor: float
    offset: float = 0

    def undo(self, live: np.ndarray) -> np.ndarray:
        return (live - self.offset) / self.factor

    @property
    def is_decimal(self) -> bool:
        return not self.offset and abs(math.log10(self.factor) - round(math.log10(self.factor))) < 1e-9


def _both_ways(first: str, second: str, factor: float, offset: float = 0) -> tuple[Conversion, Conversion]:
    return (
        Conversion(f"{first} become {second}", factor, offset),
        Conversion(f"{second} become {first}", 1 / factor, -offset / factor),
    )


CONVERSIONS = (
    *_both_ways("centimetres", "millimetres", 10),
    *_both_ways("metres", "centimetres", 100),
    *_both_ways("kilograms", "grams", 1000),
    *_both_ways("hectares", "square metres", 1e4),
    *_both_ways("square kilometres", "square metres", 1e6),
    *_both_ways("inches", "centimetres", 2.54),
    *_both_ways("inches", "millimetres", 25.4),
    *_both_ways("feet", "metres", 0.3048),
    *_both_ways("miles", "kilometres", 1.609344),
    *_both_ways("pounds", "kilograms", 0.45359237),
    *_both_ways("hours", "minutes", 60),
    *_both_ways("hours", "seconds", 3600),
    *_both_ways("degrees Celsius", "degrees Fahrenheit", 1.8, 32),
    *_both_ways("degrees Celsius", "kelvins", 1, 273.15),
)
_DECIMAL = tuple(conversion for conversion in CONVERSIONS if conversion.is_decimal)


def distance(known: np.ndarray, live: np.ndarray) -> float:
    """The Kolmogorov-Smirnov distance between two sorted samples, measured at each one's quantiles."""
    points = np.concatenate([sample[(_QUANTILES * (len(sample) - 1)).astype(int)] for sample in (known, live)])
    # A converted value is a rounding error away from its equal.
    points = points + np.abs(points) * 1e-9
    shares = [np.searchsorted(sample, points, side="right") / len(sample) for sample in (known, live)]
    return float(np.abs(shares[0] - shares[1]).max())


def chance_distance(known: int, live: int, rate: float = _FALSE_ALARM_RATE) -> float:
    """The distance that two samples of these sizes, from one source, exceed at this rate."""
    return math.sqrt(-math.log(rate / 2) / 2 * (1 / known + 1 / live))


def has_shifted(known: np.ndarray, live: np.ndarray) -> bool:
    return distance(known, live) > max(LEAST_DISTANCE, chance_distance(len(known), len(live)))


def missing_codes(known: np.ndarray, live: np.ndarray) -> list[float]:
    """Extremes that development never saw, that stand apart from the other live values, and that look like codes."""
    values, counts = np.unique(live, return_counts=True)
    ends = dict.fromkeys(place % len(values) for place in (0, 1, -1, -2))
    suspects = [
        place
        for place in ends
        if not known[0] <= values[place] <= known[-1]
        and (
            _CODE.fullmatch(f"{values[place]:.10g}") or counts[place] >= max(5, 0.02 * len(live), 5 * np.median(counts))
        )
    ]
    usual = np.concatenate([known[[0, -1]], np.delete(values, suspects)])
    low, high = usual.min(), usual.max()
    return [
        float(value)
        for value in values[suspects]
        if max(low - value, value - high) > (high - low) / 2 or value < 0 <= low or value == 0 < low - (high - low) / 10
    ]


def unit_change(known: np.ndarray, live: np.ndarray) -> tuple[Conversion, int] | None:
    """The conversion that explains all the live values, or else those far out of range; and how many that is."""
    # Zero is the same in most units, and a column that is mostly zero would hide the rest.
    known, live = known[known != 0], live[live != 0]
    if not len(known) or not len(live):
        return None
    strays = live[_far_outside(known, live)]
    has_moved = len(strays) > 0.8 * len(live) or has_shifted(known, live)
    if has_moved and (conversion := _best_fit(known, live, CONVERSIONS)):
        return conversion, len(live)
    if len(strays) >= max(3, 0.02 * len(live)) and (conversion := _best_fit(known, strays, _DECIMAL)):
        return conversion, len(strays)
    return None


def _far_outside(known: np.ndarray, live: np.ndarray) -> np.ndarray:
    sizes = np.abs(known)
    too_small = np.abs(live) < sizes.min() / 2 if known[0] * known[-1] > 0 else False
    return (np.abs(live) > 2 * sizes.max()) | too_small


def _best_fit(known: np.ndarray, live: np.ndarray, conversions: tuple[Conversion, ...]) -> Conversion | None:
    """A power of ten may come with some drift. Any other factor could be a real shift, so it must fit closely."""
    close = max(LEAST_DISTANCE / 2, chance_distance(len(known), len(live), 0.01))
    before = distance(known, live)
    fits = []
    for conversion in conversions:
        after = distance(known, undone := conversion.undo(live))
        inside = np.isclose(undone, undone.clip(known[0], known[-1]), atol=0).mean() >= 0.7
        if inside and after < before and (after <= close or (conversion.is_decimal and after <= before - 0.4)):
            fits.append((after - 0.3 * conversion.is_decimal, conversion))
    return min(fits)[1] if fits else None
