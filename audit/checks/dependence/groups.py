"""Subjects and locations that nobody declared."""

import numpy as np

from audit.checks import pictures
from audit.checks.chance import surprise_needed
from audit.checks.check import Fault, Faults, Severity, check
from audit.checks.frame import Column
from audit.checks.outline import has_boundary, straddling
from audit.checks.subject import Subject
from audit.checks.target import Target, Totals
from audit.checks.traits import independent_rows
from audit.checks.wording import named
from registry.core.claims import Claim
from registry.core.table import Kind

FEWEST_LEVELS = 15
FEWEST_ROWS_A_LEVEL = 1.8
#: The share of the target's variance that lies between levels: the intraclass correlation.
LEAST_LIKENESS = 0.25
#: Levels count as kept together when no more than this share of rows is in levels that are split.
MOST_SCATTERED = 0.1


@check(
    "undeclared-group",
    Severity.WARNING,
    title="A column behaves like a subject or location",
    sees="A column with many repeated levels that accounts for a quarter or more of the target's variance, beyond "
    "any smooth trend in its values, while neither the claim nor the folds keep its rows together.",
    harm="A model can recognise the subject and recall its usual target. That skill vanishes on anyone new.",
    repair="Give the column the group role, claim new-group, and save grouped folds.",
    false_alarm="It is a real category, such as a product, and the model will meet the same levels in use.",
    remedies=("roles", "folds", "accept"),
)
def undeclared_group(subject: Subject) -> Faults:
    target, rows = subject.target.steady, subject.labelled
    unprotected = subject.roles.columns("group", "site", "block") if subject.claim is Claim.NEW_ROW else []
    names = [name for name in dict.fromkeys([*unprotected, *subject.predictors]) if name not in subject.protected]
    candidates = [rows[name] for name in names if _has_levels(subject.unsealed[name])]
    suspects = [(column, _likeness(column, target, len(candidates))) for column in candidates]
    reported: list[Column] = []
    for column, likeness in sorted(suspects, key=lambda each: (-each[0].distinct, not each[0].is_text)):
        if likeness < LEAST_LIKENESS or _kept_together(subject, column):
            continue
        apart = independent_rows(subject, column)
        if apart is not None and _likeness(column.take(apart), target.take(apart), len(candidates)) < LEAST_LIKENESS:
            continue
        # A subject's age or height is only a trait of a subject that has been named already.
        if not any(_scattered(finer, column.codes) == 0 for finer in reported):
            reported.append(column)
            yield Fault(
                message=f"{named([column.name])} has {column.distinct:,} repeated values that account for "
                f"{likeness:.0%} of the target's variance, and nothing keeps their rows together.",
                columns=[column.name],
                rows=rows.positions[~column.missing],
                details={"group": column.name},
                picture=pictures.against_target(column, rows[subject.roles.target]),
            )


def _has_levels(column: Column) -> bool:
    """Fractions name a place only if they repeat although their decimals leave ample room not to."""
    if column.kind is Kind.TIME or not FEWEST_LEVELS <= column.distinct <= column.filled / FEWEST_ROWS_A_LEVEL:
        return False
    summary = column.summary
    return summary is None or summary.step == 1 or summary.spacing > 10 * summary.step


def _likeness(column: Column, target: Target, tries: int) -> float:
    """The intraclass correlation, or zero if chance explains it."""
    totals = target.totals(column.codes + 1, len(column.counts) + 1).at(slice(1, None))
    totals = totals.at(totals.counts > 0)
    size, levels = int(totals.counts.sum()), len(totals.counts)
    evenly_filled = size**2 / (totals.counts @ totals.counts)
    if levels < FEWEST_LEVELS or evenly_filled < FEWEST_LEVELS * 2 / 3 or size <= levels or totals.overall <= 0:
        return 0.0
    within = max(totals.within / (size - levels), 1e-12 * totals.overall / size)
    between, per_level, freedom = _between_levels(totals) if column.is_text else _about_trend(totals)
    ratio, freedom = between / within, 1 / (1 / freedom + 1 / (size - levels))
    if ratio <= 1 or freedom / 2 * (ratio - 1 - np.log(ratio)) < surprise_needed(tries):
        return 0.0
    return min(1.0, (between - within) / per_level / (totals.overall / size))


def _between_levels(totals: Totals) -> tuple[float, float, float]:
    """The mean square between levels, the effective rows in a level, and the degrees of freedom."""
    counts, freedom = totals.counts.astype(float), len(totals.counts) - 1
    per_level = (counts.sum() - counts @ counts / counts.sum()) / freedom
    return (totals.overall - totals.within) / freedom, per_level, freedom


def _about_trend(totals: Totals) -> tuple[float, float, float]:
    """The same for numbers, with each level set against the two beside it, which cancels a smooth trend."""
    means, noise = totals.sums / totals.counts[:, None], 1 / totals.counts
    bends = ((means[1:-1] - (means[:-2] + means[2:]) / 2) ** 2).sum(axis=1)
    weights = 1 / (noise[1:-1] + (noise[:-2] + noise[2:]) / 4)
    # A threshold or a heap at zero bends the trend at one place; subjects bend it everywhere.
    squares = np.minimum(bends * weights, np.sort(bends * weights)[-3])
    return float(squares.mean()), 1.5 * float(weights.mean()), len(bends) / 2


def _kept_together(subject: Subject, column: Column) -> bool:
    parts = subject.outline.parts_of(subject.labelled)
    if has_boundary(parts) and _scattered(column, parts) <= MOST_SCATTERED:
        return True
    return any(_scattered(column, unit.codes) <= MOST_SCATTERED for unit in subject.labelled.columns(subject.protected))


def _scattered(column: Column, over: np.ndarray) -> float:
    return float(straddling(column.codes, over)[column.codes].sum() / column.filled)
