"""Predictors that are the target under another name."""

import math

import numpy as np

from audit.checks import pictures
from audit.checks.chance import log_choose
from audit.checks.check import Fault, Faults, Severity, check
from audit.checks.frame import Column
from audit.checks.strength import strength
from audit.checks.subject import FEWEST_ROWS, Subject
from audit.checks.target import Target
from audit.checks.traits import independent_rows
from audit.checks.wording import named

SHARE_OF_VARIANCE, SHARE_OF_BRIER_SCORE = 0.9, 0.85
#: How far below the threshold a sample's estimate may fall and still be measured on all rows.
SAMPLING_MARGIN = 0.15
#: From 20 rows, a rare class can line up with a column by luck. This much of that risk is taken.
LUCK = 0.01


@check(
    "target-proxy",
    Severity.WARNING,
    title="One predictor all but gives the target",
    sees="A predictor that alone, in any shape, explains 90% of the target's variance on rows left out, or 85% of "
    "the Brier score for classes. One with gaps is also judged on the rows where it is filled in.",
    harm="Such a column is often made from the target, or recorded after it. It will be absent, or different, "
    "when a real prediction is due.",
    repair="Find out when and how the column is made. If it follows the outcome, reject it in the register.",
    false_alarm="It is an honest and very good measurement, known in time. Statistics cannot tell the two apart.",
    remedies=("register", "roles", "accept"),
)
def target_proxy(subject: Subject) -> Faults:
    target, rows = subject.target, subject.labelled
    needed = SHARE_OF_BRIER_SCORE if target.classes else SHARE_OF_VARIANCE
    for name, estimate in subject.strengths.items():
        in_sample = subject.sample[name]
        if in_sample.filled < len(in_sample):
            estimate = max(estimate, _where_filled(in_sample, target.take(subject.sample_index)))
        if estimate >= needed - SAMPLING_MARGIN and (explained := _explained(subject, rows[name])) >= needed:
            yield Fault(
                message=f"{named([name])} alone explains {explained:.0%} of the target on rows left out of the fit.",
                columns=[name],
                rows=rows.positions[~rows[name].missing],
                picture=pictures.against_target(rows[name], rows[subject.roles.target]),
            )


def _explained(subject: Subject, column: Column) -> float:
    target, tries = subject.target, len(subject.predictors)
    explained = max(strength(column, target), _where_filled(column, target) if column.filled < len(column) else 0)
    if (rows := independent_rows(subject, column)) is not None:
        target = target.take(rows)
        explained = min(explained, strength(column.take(rows), target))
    return explained if _enough_of_each(target, tries) else 0.0


def _where_filled(column: Column, target: Target) -> float:
    """Provided that the filled rows are a fair number, and their targets still vary."""
    rows = np.flatnonzero(~column.missing)
    if len(rows) < max(FEWEST_ROWS, len(column) / 20):
        return 0.0
    filled = target.take(rows)
    return strength(column.take(rows), filled) if filled.variance >= target.variance / 2 else 0.0


def _enough_of_each(target: Target, tries: int) -> bool:
    if not target.classes:
        return len(target) >= FEWEST_ROWS / 2
    return log_choose(len(target), int(np.bincount(target.values).max())) > math.log(2 * tries / LUCK)
