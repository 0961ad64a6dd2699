"""Every row that is left out needs a reason that can be counted."""

import numpy as np

from audit.checks.check import Fault, Faults, Severity, check
from audit.checks.subject import Subject
from audit.checks.wording import MOST_EXAMPLES, clipped, rows_that
from registry.core.reasons import BETWEEN_SIDES
from registry.core.roles import loosely


@check(
    "exclusion-without-reason",
    Severity.ERROR,
    title="An exclusion has no reason",
    sees="Rows that are marked as excluded and give no reason.",
    harm="Nobody can tell a faulty record from one that was dropped because the model got it wrong.",
    repair="Give each row one of the listed reasons, or reinstate it.",
    false_alarm="The reasons are in a column that does not have the reason role.",
    remedies=("exclude", "correct", "roles"),
)
def exclusion_without_reason(subject: Subject) -> Faults:
    outline = subject.outline
    if len(rows := outline.excluded[outline.reasons.missing]):
        message = f"{rows_that(len(rows), 'is', 'are')} excluded with no reason."
        yield Fault(message=message, columns=subject.roles.columns("excluded", "reason"), rows=rows)


@check(
    "uncontrolled-reason",
    Severity.WARNING,
    title="An exclusion reason is not on the list",
    sees="Excluded rows whose reason is not one of the experiment's.",
    harm="Free wording cannot be added up, and lets a reason be made to fit a row after the fact.",
    repair="Recode the reason to a listed one, or add it to the list.",
    false_alarm="The reason is sound, and the list has yet to catch up with it.",
    remedies=("recode", "accept", "contract"),
)
def uncontrolled_reason(subject: Subject) -> Faults:
    reasons = subject.outline.reasons
    listed = {loosely(reason) for reason in (*subject.design.reasons, BETWEEN_SIDES)}
    unlisted = [code for code in range(len(reasons.counts)) if loosely(reasons.spell(code)) not in listed]
    if len(rows := subject.outline.excluded[np.isin(reasons.values, unlisted)]):
        yield Fault(
            message=f"{rows_that(len(rows), 'is', 'are')} excluded for a reason that is not on the list.",
            columns=subject.roles.columns("reason"),
            rows=rows,
            examples=[clipped(reasons.spell(code)) for code in unlisted[:MOST_EXAMPLES]],
        )
