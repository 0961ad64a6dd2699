"""Predictors into which the target was pasted."""

import numpy as np
import pyarrow.compute as pc

from audit.checks import pictures
from audit.checks.chance import is_excess, sample_rows
from audit.checks.check import Fault, Faults, NeedsError, Severity, check
from audit.checks.frame import Column, renumber
from audit.checks.subject import SAMPLE_SIZE, Subject
from audit.checks.summary import tally_sorted
from audit.checks.wording import named
from registry.core.arrays import numbers, tally
from registry.core.phrases import counted

FEWEST_VALUES = 10
#: An honest predictor is most often off by nothing, but hardly less often by a little.
TIMES_CHANCE = 2
#: A value that this share of rows has, such as a zero or a cap, is met by honest predictors too.
HEAP = 0.1
NEAR_STEPS = 3


@check(
    "target-copy",
    Severity.WARNING,
    title="A predictor equals the target on many rows",
    sees="A predictor that is exactly equal to a target of many values on far more rows than it misses by any "
    "other one amount, and than chance allows.",
    harm="The target was probably used to fill the column's gaps. Those rows are answered for free, and too few "
    "to show in a correlation.",
    repair="Rebuild the column without the target, leaving its gaps blank.",
    false_alarm="It is an earlier reading of something that seldom changes, such as a price.",
    remedies=("register", "correct", "accept"),
)
def target_copy(subject: Subject) -> Faults:
    rows = subject.unsealed
    target = rows[subject.roles.target]
    if target.distinct < FEWEST_VALUES:
        raise NeedsError(f"a target with at least {FEWEST_VALUES} values")
    telling = ~_in_heaps(target) & ~target.missing
    for column in rows.columns(subject.predictors):
        if column.kind is not target.kind:
            continue
        values = _in_terms_of(target, column)
        equal = values == target.values
        seen, tries = int(np.count_nonzero(equal & telling)), len(subject.predictors)
        if seen < 2:
            continue
        if is_excess(seen, _expected(values, target, column, telling, seen), times=TIMES_CHANCE, tries=tries):
            copied = rows.positions[equal & ~target.missing]
            yield Fault(
                message=f"{named([column.name])} is exactly equal to the target on {counted(len(copied))}, far more "
                "than chance allows.",
                columns=[column.name],
                rows=copied,
                picture=pictures.against_target(column, target),
            )


def _in_heaps(target: Column) -> np.ndarray:
    if target.summary:
        values, counts = target.summary.commonest
    else:
        values, counts = np.arange(len(target.counts)), target.counts
    return np.isin(target.values, values[counts > HEAP * target.filled])


def _in_terms_of(target: Column, column: Column) -> np.ndarray:
    """Text is given the target's codes."""
    if column.labels is None:
        return column.values
    return renumber(column.values, np.nan_to_num(numbers(pc.index_in(column.labels, target.labels)), nan=-1))


def _expected(values: np.ndarray, target: Column, column: Column, telling: np.ndarray, seen: int) -> float:
    """The most that any innocent cause would give: independence, near misses, or another usual difference."""
    if target.summary is None or column.summary is None:
        size = len(target.counts)
        return float(tally(values, size) @ tally(target.values[telling], size) / len(values))
    step = min(target.summary.step, column.summary.step)
    misses = (values - target.values)[telling]
    near = (np.count_nonzero(np.abs(misses) <= (NEAR_STEPS + 0.5) * step) - seen) / (2 * NEAR_STEPS)
    if seen <= TIMES_CHANCE * near:
        return near
    return max(near, _if_independent(values, target.values[telling]), _commonest_miss(misses, step, seen))


def _if_independent(values: np.ndarray, targets: np.ndarray) -> float:
    ordered, asked = np.sort(values), np.sort(targets[sample_rows(len(targets), SAMPLE_SIZE)])
    matches = np.searchsorted(ordered, asked, side="right") - np.searchsorted(ordered, asked)
    return float(matches.mean() * len(targets) / len(values))


def _commonest_miss(misses: np.ndarray, step: float, seen: int) -> float:
    """The largest of many counts is high by luck, so it is discounted unless it rivals the matches."""
    misses = misses[np.isfinite(misses) & (misses != 0)]
    most = tally_sorted(np.sort(np.rint(misses / step) if step else misses)).counts.max(initial=0)
    return float(most if TIMES_CHANCE * most > seen else max(most - 3 * np.sqrt(most), 0))
