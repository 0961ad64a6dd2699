"""Steps that were fitted to the whole table before it was split."""

import numpy as np

from audit.checks.chance import FALSE_ALARM_RATE, is_excess
from audit.checks.check import Fault, Faults, Severity, check
from audit.checks.frame import Column
from audit.checks.subject import Predictors, Subject
from audit.checks.summary import Summary, rounding_step
from audit.checks.wording import named
from registry.core.phrases import counted
from registry.core.table import Kind

FEWEST_VALUES = 8
#: What single-precision arithmetic leaves of a value.
PRECISION = 1e-6
#: A rounded mean is told from a popular value only if it is pinned to this share of a standard deviation.
LOOSEST_MEAN = 0.1


@check(
    "fitted-before-split",
    Severity.WARNING,
    title="A predictor was prepared on the whole table",
    sees="A predictor whose mean is 0 and standard deviation 1 over all rows, exactly but for rounding; or in "
    "which many rows hold the mean of all the others.",
    harm="Held-out rows helped to set the values that training sees. It is also a sign that bolder steps, such as "
    "choosing features, were taken before the split.",
    repair="Upload the raw values with their gaps. Scale and fill inside the model's pipeline, fold by fold.",
    false_alarm="The provider standardised the column, and the same constants will be used on new cases.",
    remedies=("register", "accept"),
    compares_sealed=True,
)
def fitted_before_split(subject: Subject, predictors: Predictors) -> Faults:
    included, whole = predictors.included, predictors.whole
    frames = [included, whole] if len(whole) > len(included) else [included]
    for name in included.names:
        faults = (_fitted(frame[name], frame.positions, len(frame.names)) for frame in frames)
        if fault := next(filter(None, faults), None):
            yield fault


def _fitted(column: Column, positions: np.ndarray, tries: int) -> Fault | None:
    if column.kind is not Kind.NUMBER or column.filled < FEWEST_VALUES or not column.summary or column.distinct < 2:
        return None
    if _is_standardised(column.summary, tries):
        message = f"{named([column.name])} has a mean of 0 and a standard deviation of 1 over the whole table."
        return Fault(message=message, columns=[column.name], rows=positions[~column.missing])
    if (filling := _filling(column.summary, tries)) is not None:
        rows = positions[column.values == filling]
        message = f"On {counted(len(rows))}, {named([column.name])} holds the mean of all its other rows."
        return Fault(message=message, columns=[column.name], rows=rows)
    return None


def _is_standardised(summary: Summary, tries: int) -> bool:
    """A column drawn from a standard normal curve misses 0 and 1 by about 1/√n, far more than rounding does."""
    # Rounding errors cancel over different values, but repeat with a repeated one.
    slack = min(summary.step / 2, summary.step * np.sqrt(summary.filled + 2 * summary.tied_pairs) / summary.filled)
    slack += PRECISION
    deviations = summary.deviation * np.sqrt([1, summary.filled / (summary.filled - 1)])
    mean_miss, deviation_miss = abs(summary.mean), np.abs(deviations - 1).min()
    if mean_miss > slack or deviation_miss > slack + summary.step**2 / 24:
        return False
    floor = PRECISION + summary.step / summary.filled
    luck = 2 * summary.filled * max(mean_miss, floor) * max(deviation_miss, floor)
    return bool(luck < FALSE_ALARM_RATE / np.sqrt(tries))


def _filling(summary: Summary, tries: int) -> float | None:
    """A repeated value at the mean, that is either finer than the column's other values or far commoner."""
    (value,), (count,) = summary.nearest_mean
    finer = rounding_step(summary.nearest_mean.values) < _step_without(summary, value)
    if finer and count > 1 and summary.distinct > 2 and _is_mean(summary, value, count):
        return value
    value, (count, rivals) = summary.commonest.values[0], summary.commonest.counts
    # Where no other value repeats, even a few copies at the mean are no accident.
    commoner = (rivals == 1 and count > 2) or is_excess(count, rivals, times=2, tries=tries)
    return value if commoner and summary.distinct >= FEWEST_VALUES and _is_mean(summary, value, count) else None


def _step_without(summary: Summary, value: float) -> float:
    others = np.union1d(summary.lowest.values, summary.highest.values)
    return min(rounding_step(others[others != value]), summary.step or np.inf)


def _is_mean(summary: Summary, value: float, count: int) -> bool:
    others = summary.filled - count
    miss = abs(summary.mean - value) * summary.filled / others
    if value == 0:
        # Changes and anomalies often heap at zero and average nearly zero, so only exact centring counts.
        return bool(miss * np.sqrt(others) < FALSE_ALARM_RATE * summary.deviation)
    slack = rounding_step(np.array([value])) / 2 + PRECISION * abs(value)
    return bool(miss <= slack <= LOOSEST_MEAN * summary.deviation)
