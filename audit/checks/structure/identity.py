"""Every row needs a name of its own."""

import numpy as np

from audit.checks.check import Fault, Faults, NeedsError, Severity, check
from audit.checks.frame import Column
from audit.checks.outline import Outline
from audit.checks.repeats import alike, repeated
from audit.checks.subject import Predictors, Subject
from audit.checks.wording import rows_that
from registry.core.arrays import codes, flags, from_numpy
from registry.core.identity import hash_text
from registry.core.phrases import counted

NEEDS_ID = "an ID column"


@check(
    "duplicate-id",
    Severity.ERROR,
    title="An ID is used more than once",
    sees="Rows that share an ID. Every copy is counted, and the finding says whether they look like copies "
    "(nothing differs), repeat visits (the dates differ) or conflicts (the same date, other values).",
    harm="Folds, predictions and exposure are all recorded by ID. One case can be counted twice, or be trained on "
    "and then scored.",
    repair="Keep one of an accidental copy, give a repeat visit an ID of its own, and exclude records that conflict.",
    false_alarm="The column names a subject and not a row. Make it the group, or add the date to the ID.",
    remedies=("settle-duplicates", "exclude", "roles"),
    compares_sealed=True,
)
def duplicate_id(subject: Subject, predictors: Predictors) -> Faults:
    if not subject.roles.id:
        raise NeedsError(NEEDS_ID)
    rows, names = _sharing_an_id(subject.outline)
    if len(rows):
        kinds = _kinds_of_repeat(subject, predictors, rows, names)
        yield Fault(
            message=f"{len(rows):,} rows share {counted(names.max() + 1, 'ID')}, which look like {kinds}.",
            columns=subject.roles.id,
            rows=subject.outline.where(rows),
        )


@check(
    "missing-id",
    Severity.ERROR,
    title="An ID is blank",
    sees="Rows with nothing in the ID.",
    harm="Such a row cannot be matched to its fold or to a prediction, so nobody can show which side it was on.",
    repair="Fill in the ID from the source, or exclude the row.",
    false_alarm="The table has no real IDs. Take the role away, and Foldlock makes its own.",
    remedies=("correct", "exclude", "roles"),
)
def missing_id(subject: Subject) -> Faults:
    outline = subject.outline
    if not subject.roles.id or outline.ids is None:
        raise NeedsError(NEEDS_ID)
    if outline.ids.null_count:
        rows = outline.where(flags(outline.ids.is_null()))
        yield Fault(message=f"{rows_that(len(rows), 'has', 'have')} no ID.", columns=subject.roles.id, rows=rows)


def _sharing_an_id(outline: Outline) -> tuple[np.ndarray, np.ndarray]:
    """The rows, and a number from 0 for each one's ID. Hashes pick the candidates; their text decides."""
    assert outline.ids is not None
    rows = repeated(hash_text(outline.ids))
    if not len(rows):
        return rows, rows
    names, _ = codes(outline.ids.take(from_numpy(rows)))
    rows, names = rows[names >= 0], names[names >= 0]
    shared = repeated(names)
    return rows[shared], np.unique(names[shared], return_inverse=True)[1]


def _kinds_of_repeat(subject: Subject, predictors: Predictors, rows: np.ndarray, names: np.ndarray) -> str:
    def differ(columns: list[Column], among: np.ndarray, ids: np.ndarray) -> np.ndarray:
        first = np.zeros(names.max() + 1, dtype=np.intp)
        first[ids[::-1]] = among[::-1]
        found = np.zeros(len(first), dtype=bool)
        for column in columns:
            found[ids[~alike(column, among, first[ids])]] = True
        return found

    outline, roles = subject.outline, subject.roles
    visits = differ(outline.open.columns(roles.columns("date")), rows, names)
    unsealed = np.isin(outline.where(rows), subject.visible.positions)
    labelled = np.searchsorted(subject.visible.positions, outline.where(rows[unsealed]))
    changed = differ(predictors.included.columns() + outline.open.columns(roles.columns("site", "group")), rows, names)
    changed |= differ([subject.visible[roles.target]], labelled, names[unsealed])
    kinds = {"copies": ~visits & ~changed, "repeat visits": visits, "conflicts": ~visits & changed}
    present = {kind: int(found.sum()) for kind, found in kinds.items() if found.any()}
    return ", ".join(kind if len(present) == 1 else f"{kind} ({count:,})" for kind, count in present.items())
