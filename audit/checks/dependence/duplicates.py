"""Rows whose predictors repeat exactly."""

import math

import numpy as np

from audit.checks.chance import is_excess
from audit.checks.check import Fault, Faults, NeedsError, Severity, check
from audit.checks.frame import Column, pairs
from audit.checks.identifiers import is_identifier
from audit.checks.outline import straddling
from audit.checks.repeats import equal_pairs, fingerprints, repeated
from audit.checks.subject import Predictors, Subject
from audit.checks.wording import rows_that

#: Columns that go together make rows agree more often than independent ones would; this is the allowance.
TIMES_CHANCE = 3
#: How many of the finest columns are left out in turn, to see how often rows nearly agree.
LEFT_OUT = 5
#: A near miss is off by up to so many values, either way.
NEAR_VALUES = 3


@check(
    "duplicate-rows",
    Severity.WARNING,
    title="Rows repeat exactly",
    sees="Rows with the same value in every predictor, identifiers aside, several times more often than columns "
    "as coarse as these would agree by chance.",
    harm="A copy across a boundary is answered from memory. Copies on one side give their case extra weight.",
    repair="Exclude the extra copies as duplicate_record, or give copies one group so that they stay together.",
    false_alarm="The predictors describe a site or subject, and several real observations share them.",
    remedies=("exclude", "accept", "roles"),
    compares_sealed=True,
    counts="extra copies",
)
def duplicate_rows(subject: Subject, predictors: Predictors) -> Faults:
    columns = finest_first(predictors)
    rows, copy_of = _copies(columns)
    sizes = np.bincount(copy_of)
    if len(rows) and _beyond_chance(float(pairs(sizes).sum()), columns):
        extra = np.ones(len(rows), dtype=bool)
        extra[np.unique(copy_of, return_index=True)[1]] = False
        crossing = (sizes - 1)[straddling(copy_of, subject.outline.parts[rows])[:-1]].sum()
        yield Fault(
            message=f"{rows_that(int(extra.sum()), 'repeats', 'repeat')} the predictors of an earlier row exactly; "
            f"{crossing:,} of them with a copy across a boundary.",
            columns=in_table_order(columns, predictors),
            rows=subject.outline.where(rows[extra]),
        )


def finest_first(predictors: Predictors) -> list[Column]:
    """The predictors that describe a row. A counter or label would tell even true copies apart."""
    columns = predictors.included.columns()
    describing = [each for each in columns if each.collision < 1 and not is_identifier(each, len(columns))]
    if not describing:
        raise NeedsError("predictors that vary")
    return sorted(describing, key=lambda column: column.collision)


def in_table_order(columns: list[Column], predictors: Predictors) -> list[str]:
    names = {column.name for column in columns}
    return [name for name in predictors.included.names if name in names]


def _copies(columns: list[Column]) -> tuple[np.ndarray, np.ndarray]:
    """Rows that have a copy, and a number for each set of copies. The finest columns rule out most rows."""
    size = len(columns[0])
    chance = size * np.cumprod([column.collision for column in columns])
    rows = repeated(fingerprints(columns[: 1 + np.count_nonzero(chance > 0.001)], slice(None), size))
    if len(rows):
        rows = rows[~np.logical_and.reduce([column.missing[rows] for column in columns])]
    keys = fingerprints(columns, rows, len(rows)) if len(rows) else rows
    again = repeated(keys)
    return rows[again], np.unique(keys[again], return_inverse=True)[1]


def _beyond_chance(seen: float, columns: list[Column]) -> bool:
    """Pairs that agree on all columns but one show how many would agree on that one too, by chance."""
    size = len(columns[0])
    independent = float(pairs(size)) * math.prod(column.collision for column in columns)
    if not is_excess(seen, independent, times=TIMES_CHANCE):
        return False
    others = fingerprints(columns[LEFT_OUT:], slice(None), size)
    finest = [
        fingerprints([column], slice(None), size) * np.uint64(2 * place + 1)
        for place, column in enumerate(columns[:LEFT_OUT])
    ]
    whole = sum(finest, others)
    expected = (_if_nearly(whole - own, column, seen) for column, own in zip(columns, finest, strict=False))
    return all(is_excess(seen, each, times=TIMES_CHANCE) for each in expected)


def _if_nearly(others: np.ndarray, column: Column, seen: float) -> float:
    """The copies to expect, from the pairs that differ in this column alone."""
    nearly, chance = equal_pairs(others) - seen, column.collision
    odds = chance / (1 - chance)
    if nearly and column.summary:
        # Where the other columns all but fix this one, a tie is about as likely as each near miss.
        order = np.argsort(others)
        misses = np.abs(np.diff(column.values[order]))[np.diff(others[order]) == 0]
        near = (misses > 0) & (misses <= (NEAR_VALUES + 0.5) * column.summary.spacing)
        odds = max(odds, near.sum() / max(np.count_nonzero(misses), 1) / (2 * NEAR_VALUES))
    return nearly * odds
