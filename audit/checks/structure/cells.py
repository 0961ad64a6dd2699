"""Cells that are blank, unreadable or impossible."""

import numpy as np

from audit.checks.check import Fault, Faults, NeedsError, Severity, check
from audit.checks.design import Range
from audit.checks.problems import as_one_fault
from audit.checks.subject import DEVELOPMENT_ROWS, Subject
from audit.checks.wording import named, rows_that
from registry.core.phrases import counted
from registry.core.table import Kind

_KIND_NAMES = {Kind.NUMBER: "a finite number", Kind.BOOLEAN: "true or false", Kind.TIME: "a time", Kind.TEXT: "text"}


@check(
    "missing-target",
    Severity.ERROR,
    title="A target is blank",
    sees="Included rows with no target, or with one of its declared missing codes. Test rows whose targets are "
    "declared as pending are left alone.",
    harm="The row can be neither learned from nor scored. Tools drop it without a word, or count it as zero.",
    repair="Fill in the target from the source, or exclude the row with the reason target_missing.",
    false_alarm="The labels of the final test have yet to arrive. Say so when reserving it.",
    remedies=("exclude", "correct"),
)
def missing_target(subject: Subject) -> Faults:
    outline, name = subject.outline, subject.roles.target
    blank = outline.blank(name).copy()
    if subject.design.missing_codes:
        blank[outline.index_of(subject.visible)] |= subject.visible[name].missing
        blank &= ~outline.unreadable(name)
    if subject.design.pending_targets:
        blank &= ~outline.in_test
    if len(rows := outline.where(blank)):
        message = f"{rows_that(len(rows), 'has', 'have')} no value for the target {named([name])}."
        yield Fault(message=message, columns=[name], rows=rows, details={"reason": "target_missing"})


@check(
    "invalid-date",
    Severity.ERROR,
    title="A date is blank or cannot be read",
    sees="A date or label time that does not fit its column's format or the calendar, and a date that is blank.",
    harm="The row cannot be placed in time, so nothing shows that it comes before what it helps to predict.",
    repair="Correct the cell from the source, or exclude the row.",
    false_alarm="The whole column was read with day and month the wrong way round. Change that read setting.",
    remedies=("correct", "exclude"),
)
def invalid_date(subject: Subject) -> Faults:
    outline = subject.outline
    if not subject.roles.time_columns:
        raise NeedsError("a date or label time column")
    for name in subject.roles.time_columns:
        faults = {"cannot be read": outline.unreadable(name)}
        if name == subject.roles.date:
            faults["is blank"] = outline.blank(name)
        yield from as_one_fault([name], {problem: outline.where(rows) for problem, rows in faults.items()})


@check(
    "invalid-value",
    Severity.ERROR,
    title="A value cannot be right",
    sees="Text or infinity among numbers, a value outside its declared range, and a partition or excluded flag "
    "that means nothing known. Ranges are checked on unsealed rows only.",
    harm="One stray word makes other tools read a whole column as text, and an impossible number pulls a fit "
    "towards it. An unknown flag leaves it open which side a row is on.",
    repair="Correct the cell, recode the value throughout the column, or exclude the row.",
    false_alarm="The declared range is too narrow, or the column is not meant for modelling and can be ignored.",
    remedies=("correct", "recode", "exclude", "contract"),
)
def invalid_value(subject: Subject) -> Faults:
    outline, roles, ranges = subject.outline, subject.roles, _ranges(subject)
    skipped = {*roles.time_columns, *roles.ignore} - set(subject.predictors)
    for name, kind in outline.kinds.items():
        if name in outline.unknown_words:
            yield from as_one_fault([name], {"is not a word that Foldlock knows": outline.unknown_words[name]})
        elif name in subject.predictors or (name not in skipped and roles.role_of(name) != "ignore"):
            faults = {f"is not {_KIND_NAMES[kind]}": outline.where(outline.unreadable(name))}
            if name in ranges and kind is Kind.NUMBER:
                faults["is outside its valid range"] = _outside(subject, name, ranges[name])
            yield from as_one_fault([name], faults)
    if subject.design.ranges and not len(subject.visible):
        raise NeedsError(f"{DEVELOPMENT_ROWS}, for the valid ranges")


@check(
    "short-rows",
    Severity.WARNING,
    title="A row has too few cells",
    sees="Rows of the file with fewer cells than the header. Their last columns were read as blank.",
    harm="If the lost cell was in the middle, every value after it now stands under the wrong header.",
    repair="Compare the rows with the source. Upload a corrected file, or exclude them.",
    false_alarm="Some spreadsheets leave out empty cells at the end of a row.",
    remedies=("accept", "exclude"),
)
def short_rows(subject: Subject) -> Faults:
    outline = subject.outline
    if len(rows := outline.where(outline.short)):
        message = f"{rows_that(len(rows), 'has', 'have')} fewer cells than the header; the last were read as blank."
        yield Fault(message=message, columns=list(outline.kinds)[-1:], rows=rows)


@check(
    "constant-column",
    Severity.NOTE,
    title="A predictor never varies",
    sees="A predictor with the same value on every row, or with no value at all.",
    harm="It tells a model nothing, and may be the trace of a failed export or join.",
    repair="Look at how the column was made, and leave it out of the feature set.",
    false_alarm="It records a version or a setting on purpose.",
    remedies=("roles", "register"),
)
def constant_column(subject: Subject) -> Faults:
    rows = subject.unsealed
    for column in rows.columns(subject.predictors) if len(rows) > 1 else ():
        if column.distinct <= 1 and column.filled in (0, len(rows)):
            state = "has the same value" if column.filled else "is blank"
            message = f"{named([column.name])} {state} on all {counted(len(rows))}."
            yield Fault(message=message, columns=[column.name], rows=rows.positions)


def _ranges(subject: Subject) -> dict[str, Range]:
    globe: dict[str | None, Range] = {subject.roles.lon: (-180, 360), subject.roles.lat: (-90, 90)}
    return {name: limits for name, limits in globe.items() if name} | dict(subject.design.ranges)


def _outside(subject: Subject, name: str, limits: Range) -> np.ndarray:
    low, high = (-np.inf if limits[0] is None else limits[0]), (np.inf if limits[1] is None else limits[1])
    values = subject.visible[name].values
    return subject.visible.positions[(values < low) | (values > high)]
