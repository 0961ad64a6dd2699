"""Predictors that tell the target by being there at all."""

import numpy as np

from audit.checks import pictures
from audit.checks.chance import correlation_surprise, rate_surprise, surprise_needed
from audit.checks.check import Fault, Faults, Severity, check
from audit.checks.frame import Column
from audit.checks.missingness import with_gaps
from audit.checks.subject import Subject
from audit.checks.target import Target, Totals
from audit.checks.wording import named
from registry.core.arrays import texts
from registry.core.claims import Task
from registry.core.table import Kind

SHARE_EXPLAINED = 0.2
#: A class is settled for at least this share of rows when other classes all but vanish from them.
SHARE_SETTLED = 0.05
MOST_EXCEPTIONS = 0.02
STATES = ("filled in", "blank")


@check(
    "missingness-reveals-target",
    Severity.WARNING,
    title="Whether a predictor is blank tells the target",
    sees="A predictor whose being filled in explains a fifth or more of the target, or all but settles the class "
    "of 5% of rows or more, beyond chance.",
    harm="Fields such as a repair cost or a discharge date are filled in because of the outcome. At prediction "
    "time they are all still blank.",
    repair="Use the value as it stood at the decision time, or reject the predictor in the register.",
    false_alarm="The gap arises before the prediction, as when a doctor orders a test only for patients who look ill.",
    remedies=("register", "roles", "accept"),
)
def missingness_reveals_target(subject: Subject) -> Faults:
    target, rows, columns = subject.target.steady, subject.labelled, with_gaps(subject)
    targets = [target]
    if columns and subject.may_be_classes:
        targets.append(Target.of(rows[subject.roles.target], Task.MULTICLASS))
    known = ~subject.unsealed[subject.roles.target].missing
    for column in columns:
        blank = column.missing[known].astype(np.int32)
        verdicts = (_told(each.totals(blank, 2), bool(each.classes), len(columns)) for each in targets)
        if told := next(filter(None, verdicts), None):
            state, telling = told
            states = Column(column.name, Kind.TEXT, blank, texts(STATES))
            yield Fault(
                message=f"Whether {named([column.name])} is filled in {telling}.",
                columns=[column.name],
                rows=rows.positions[blank == state],
                picture=pictures.against_target(states, rows[subject.roles.target]),
            )


def _told(totals: Totals, classes: bool, tries: int) -> tuple[int, str] | None:
    """Which of the two states tells, and what it tells."""
    if not totals.counts.all() or totals.overall <= 0:
        return None
    size, explained = int(totals.counts.sum()), 1 - totals.within / totals.overall
    if classes:
        surprise = rate_surprise(totals.sums[0], totals.counts[0], totals.sums.sum(axis=0), size).max()
    else:
        surprise = correlation_surprise(explained, size)
    if surprise <= surprise_needed(tries * max(totals.sums.shape[1] - 1, 1)):
        return None
    if classes and (state := _settled(totals)) is not None:
        share = totals.counts[state] / size
        return state, f"settles the class of the {share:.0%} of rows where it is {STATES[state]}"
    if explained >= SHARE_EXPLAINED:
        return int(totals.counts.argmin()), f"explains {explained:.0%} of the target"
    return None


def _settled(totals: Totals) -> int | None:
    shares = totals.sums / totals.counts[:, None]
    for state in np.argsort(totals.counts, kind="stable").tolist():
        exceptions, elsewhere = 1 - shares[[state, 1 - state], shares[state].argmax()]
        is_common = totals.counts[state] >= SHARE_SETTLED * totals.counts.sum()
        if is_common and exceptions <= min(MOST_EXCEPTIONS, elsewhere / 10):
            return state
    return None
