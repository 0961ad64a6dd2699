"""Every row needs one place in the split."""

from audit.checks.check import Fault, Faults, NeedsError, Severity, check
from audit.checks.frame import Column
from audit.checks.subject import Subject
from audit.checks.wording import named, rows_that


@check(
    "missing-fold",
    Severity.ERROR,
    title="A row has no fold",
    sees="Rows that have no fold and are not in the final test, in a table that has folds.",
    harm="The row may be trained on in every fold or in none, depending on the tool, and is never scored.",
    repair="Save the folds again, or assign the row to the test, or exclude it.",
    false_alarm="A blank fold was meant to mark the final test. Say so in a partition column.",
    remedies=("folds", "assign", "correct", "exclude"),
)
def missing_fold(subject: Subject) -> Faults:
    if len(rows := subject.outline.where(_folds(subject).missing & ~subject.outline.in_test)):
        message = f"{rows_that(len(rows), 'has', 'have')} no fold, and no place in the final test."
        yield Fault(message=message, columns=subject.roles.columns("fold"), rows=rows)


@check(
    "test-row-in-fold",
    Severity.ERROR,
    title="A test row has a fold",
    sees="Rows that are marked as test and also belong to a fold.",
    harm="Code that loops over folds trains and tunes on these rows, and the final test is no longer unseen.",
    repair="Clear the fold. Reserving the final test in Foldlock does that.",
    false_alarm="The fold column only repeats the partition. Take its role away.",
    remedies=("reserve", "correct", "roles"),
)
def fold_on_test_row(subject: Subject) -> Faults:
    if len(rows := subject.outline.where(~_folds(subject).missing & subject.outline.in_test)):
        message = f"{rows_that(len(rows), 'is', 'are')} in the final test and also in a fold."
        yield Fault(message=message, columns=subject.roles.columns("fold", "partition"), rows=rows)


@check(
    "missing-unit",
    Severity.ERROR,
    title="A row lacks its group, site or block",
    sees="Rows with a blank in a column that the claim protects, and a claim whose unit has no column at all.",
    harm="The row may belong to a unit on the other side of a boundary, and no check could tell.",
    repair="Fill in the unit from the source, or exclude the row.",
    false_alarm="The claim is stronger than the study needs. Choose the one that matches how the model will be used.",
    remedies=("correct", "exclude", "roles"),
)
def missing_unit(subject: Subject) -> Faults:
    outline, role = subject.outline, subject.claim.unit_role
    for name in (name for name in subject.protected if name in outline.kinds):
        if len(rows := outline.where(outline.blank(name))):
            message = f"{rows_that(len(rows), 'has', 'have')} no {named([name])}, which the claim protects."
            yield Fault(message=message, columns=[name], rows=rows)
    drawn_on_map = role == "block" and subject.roles.coordinates
    if role and subject.design.protects is None and not subject.roles.columns(role) and not drawn_on_map:
        message = f"The claim {subject.claim} needs each row's {role}, and no column has that role."
        yield Fault(message=message, columns=[], rows=outline.open.positions)


def _folds(subject: Subject) -> Column:
    if subject.outline.fold is None or not subject.outline.has_folds:
        raise NeedsError("folds")
    return subject.outline.fold
