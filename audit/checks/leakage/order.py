"""What a row's place or name gives away."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from audit.checks import pictures
from audit.checks.chance import correlation_surprise, surprise_needed
from audit.checks.check import Fault, Faults, Severity, check
from audit.checks.frame import Column, Frame
from audit.checks.identifiers import is_identifier
from audit.checks.strength import strength
from audit.checks.subject import Subject
from audit.checks.wording import named
from registry.core.arrays import from_numpy, missing, numbers
from registry.core.phrases import counted
from registry.core.table import KEY, Kind

SHARE_EXPLAINED = 0.25


@check(
    "identifier-as-predictor",
    Severity.WARNING,
    title="A predictor is an identifier",
    sees="Text that is different on nearly every row, and whole numbers that count rows: so closely packed that "
    "measurements would often tie, yet hardly ever equal.",
    harm="A name or serial number carries the order in which cases were collected or sorted, and with it often "
    "the target. New cases get numbers that the model has never seen.",
    repair="Give the column the ID or source key role, or ignore it.",
    false_alarm="It is free text that will be turned into features, or a time step used for a trend.",
    remedies=("roles", "register", "accept"),
)
def identifier_as_predictor(subject: Subject) -> Faults:
    rows = subject.unsealed
    for column in rows.columns(subject.predictors):
        if is_identifier(column, len(subject.predictors)):
            yield Fault(
                message=f"{named([column.name])} looks like a {'label' if column.is_text else 'serial number'}: it "
                f"has {column.distinct:,} different values on {counted(column.filled)}.",
                columns=[column.name],
                rows=rows.positions[~column.missing],
            )


@check(
    "order-reveals-target",
    Severity.NOTE,
    title="Row order tells the target",
    sees="A table in which the order of the rows, or of their IDs, explains a quarter or more of the target.",
    harm="Any split made by position is lopsided, and any column that follows the order leaks.",
    repair="Never split by position, and keep IDs and row numbers out of the predictors.",
    false_alarm="The file is sorted by time or site, and the folds already respect that.",
    remedies=("folds",),
)
def order_reveals_target(subject: Subject) -> Faults:
    target, rows = subject.target, subject.labelled
    orders = [((), _row_order), (subject.roles.id, _id_order)] if subject.roles.id else [((), _row_order)]
    for columns, order in orders:
        if strength(order(subject, subject.sample), target.take(subject.sample_index)) < SHARE_EXPLAINED / 2:
            continue
        places = order(subject, rows)
        explained = strength(places, target)
        if explained >= SHARE_EXPLAINED and correlation_surprise(explained, len(rows)) > surprise_needed():
            yield Fault(
                message=f"The {places.name} explains {explained:.0%} of the target.",
                columns=[*columns, subject.roles.target],
                rows=rows.positions,
                picture=pictures.against_target(places, rows[subject.roles.target]),
            )
            return


def _row_order(subject: Subject, rows: Frame) -> Column:
    return Column("order of the rows", Kind.NUMBER, rows[KEY].values)


def _id_order(subject: Subject, rows: Frame) -> Column:
    """Shorter IDs come first, so that 9 is before 10."""
    assert subject.outline.ids is not None
    ids = subject.outline.ids.take(from_numpy(np.arange(len(subject.outline))[subject.outline.index_of(rows)]))
    keys = pa.Table.from_arrays([pc.utf8_length(ids), ids], ["length", "id"])
    order = pc.sort_indices(keys, [("length", "ascending"), ("id", "ascending")])
    places = np.empty(len(rows))
    places[numbers(order).astype(np.intp)] = np.arange(len(rows))
    return Column("order of the IDs", Kind.NUMBER, np.where(missing(ids), np.nan, places))
