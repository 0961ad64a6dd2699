"""Nothing may be learned from before it could have been known."""

from datetime import UTC, datetime, timedelta

import numpy as np

from audit.checks import pictures
from audit.checks.check import Fault, Faults, NeedsError, Severity, check
from audit.checks.design import Registered
from audit.checks.frame import Column
from audit.checks.problems import as_one_fault
from audit.checks.subject import Subject
from audit.checks.wording import named, rows_that
from registry.core.claims import Claim
from registry.core.phrases import counted
from registry.core.table import Kind, Side
from registry.core.times import EPOCH, MICROSECOND, MICROSECONDS_PER_DAY, as_datetime


@check(
    "future-in-training",
    Severity.ERROR,
    title="Training rows are not all in the past",
    sees="Under the claim future, rows dated at or after the start of a later fold or of the final test; and, "
    "unless labels have times of their own, rows less than the declared horizon before it.",
    harm="The model learns from the period that it is meant to forecast, which it can never do in use.",
    repair="Reserve the test by date and save forward folds, so that each period is whole and in order. "
    "If the horizon was set after the test was reserved, exclude the rows within it as label_not_available.",
    false_alarm="The model is not meant to forecast. Then choose another claim.",
    remedies=("folds", "reserve", "exclude", "correct"),
)
def future_in_training(subject: Subject) -> Faults:
    if subject.claim is not Claim.FUTURE:
        raise NeedsError("the claim future")
    outline, time = subject.outline, subject.time(subject.outline.open)
    late = np.zeros(len(outline), dtype=bool)
    dated = np.flatnonzero(~time.missing & (subject.parts >= 0))
    horizon = 0 if subject.roles.label_time else subject.design.horizon or 0
    for held_out, training in outline.splits(dated, order_in_time(subject)):
        lead = time.values[held_out].min() - time.values[training]
        late[training] |= (lead <= 0) | (lead < horizon * (MICROSECONDS_PER_DAY if time.kind is Kind.TIME else 1))
    if len(rows := outline.where(late)):
        when = f"after, or less than the horizon of {horizon:g} before," if horizon else "at or after"
        yield Fault(
            message=f"{rows_that(len(rows), 'is', 'are', 'training row')} dated {when} the start of a later "
            "fold or of the final test.",
            columns=[time.name],
            rows=rows,
            picture=pictures.extents("Folds on the time line", time, outline.part_column(outline.open)),
        )


@check(
    "label-after-cutoff",
    Severity.ERROR,
    title="A label came after the fit cutoff",
    sees="Development rows whose label became available after the fit cutoff, or never did. A label that arrives "
    "at the cutoff is in time. Under the claim future, the cutoff defaults to the start of the test.",
    harm="A model fitted on that day could not have had these labels, so the test flatters it.",
    repair="Save forward folds, which withhold late labels, or exclude the rows as label_not_available.",
    false_alarm="The column holds the time of a later export, and not the time when the label was first known.",
    remedies=("exclude", "folds", "correct"),
)
def label_after_cutoff(subject: Subject) -> Faults:
    outline, name, cutoff = subject.outline, subject.roles.label_time, _cutoff(subject)
    if not name or cutoff is None:
        raise NeedsError("a label time column and a cutoff")
    known, index = subject.unsealed[name], outline.index_of(subject.unsealed)
    if known.filled and (known.is_text or (isinstance(cutoff, datetime) and known.kind is not Kind.TIME)):
        raise NeedsError("a cutoff and label times that are both dates, or both numbers")
    never = outline.blank(name)
    late = never.copy()
    late[index] |= known.values > _instant(cutoff)
    rows = np.flatnonzero(late & (outline.side == Side.DEVELOPMENT))
    if len(rows := rows[~outline.withheld_from(outline.test_part, rows)]):
        unknown = f" For {counted(count)}, no time is given." if (count := never[rows].sum()) else ""
        yield Fault(
            message=f"{rows_that(len(rows), 'was', 'were', 'development label')} not available by the cutoff.{unknown}",
            columns=[name],
            rows=outline.where(rows),
            details={"reason": "label_not_available"},
        )


@check(
    "predictor-timing",
    Severity.ERROR,
    title="A predictor was measured at the wrong time",
    sees="Rows where a predictor's timestamp is after the decision time, or further from it than the gap that "
    "the register allows.",
    harm="A later value would not exist when the prediction is made. A stale one describes another situation.",
    repair="Join the latest record at or before the decision time, or exclude the rows as support_mismatch.",
    false_alarm="The date has no time of day, and so counts as midnight, while the timestamp has one.",
    remedies=("exclude", "correct", "register"),
)
def predictor_timing(subject: Subject) -> Faults:
    register = subject.design.register or {}
    timed = {
        name: register[name] for name in subject.predictors if name in register and register[name].timestamp_column
    }
    if not timed:
        raise NeedsError("a register that gives a predictor a timestamp column")
    rows, unusable = subject.unsealed, []
    decided = subject.time(rows)
    for name, entry in timed.items():
        stamp = str(entry.timestamp_column)
        if stamp not in rows.names or rows[stamp].kind is not decided.kind:
            unusable.append(stamp)
            continue
        age = np.where(rows[name].missing, np.nan, decided.values - rows[stamp].values)
        late, stale = rows.positions[age < 0], rows.positions[age > _gap(entry, decided)]
        problems = {"after the decision time": late, "earlier than its allowed gap": stale}
        yield from as_one_fault([name, stamp], problems, verb="was measured")
    if unusable:
        raise NeedsError(f"times like the date's in {named(unusable)}")


def order_in_time(subject: Subject) -> np.ndarray:
    """Each part's place: rows that only train, then the folds by their mean date, then the test."""
    outline, time = subject.outline, subject.time(subject.outline.open)
    dated, size = ~time.missing & (outline.parts >= 0), len(outline.part_names)
    parts = outline.parts[dated]
    middles = np.bincount(parts, time.values[dated], size) / np.bincount(parts, minlength=size).clip(1)
    middles[[outline.only_trains(part) for part in range(size)]] = -np.inf
    middles[outline.test_part] = np.inf
    return np.argsort(np.argsort(middles, kind="stable"))


def _cutoff(subject: Subject) -> datetime | float | None:
    outline = subject.outline
    if subject.design.cutoff is not None or subject.claim is not Claim.FUTURE or not subject.roles.date:
        return subject.design.cutoff
    time = subject.time(outline.open)
    if not len(tested := time.values[outline.in_test & ~time.missing]):
        return None
    return as_datetime(tested.min()) if time.kind is Kind.TIME else float(tested.min())


def _instant(moment: datetime | float) -> float:
    if isinstance(moment, datetime):
        return (moment.replace(tzinfo=moment.tzinfo or UTC) - EPOCH) / MICROSECOND
    return moment


def _gap(entry: Registered, time: Column) -> float:
    if entry.largest_gap is None:
        return np.inf
    gap = entry.largest_gap if isinstance(entry.largest_gap, timedelta) else timedelta(days=entry.largest_gap)
    return gap / (MICROSECOND if time.kind is Kind.TIME else timedelta(days=1))
