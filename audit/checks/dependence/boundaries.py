"""What must stay on one side of a boundary, and what each side must hold."""

import numpy as np

from audit.checks import pictures
from audit.checks.chance import surprise_needed
from audit.checks.check import Fault, Faults, NeedsError, Severity, check
from audit.checks.dependence.timing import order_in_time
from audit.checks.frame import Column, Frame
from audit.checks.outline import straddling
from audit.checks.repeats import sorted_with_rows
from audit.checks.subject import Subject
from audit.checks.wording import MOST_EXAMPLES, clipped, named, rows_that
from registry.core.claims import Claim, Task
from registry.core.geometry import located, on_globe, within
from registry.core.identity import mix
from registry.core.phrases import counted
from registry.core.table import Kind


@check(
    "unit-crosses-split",
    Severity.ERROR,
    title="A protected unit is on both sides of a boundary",
    sees="A group, site or block that the claim protects, with rows in two folds or in both development and test.",
    harm="The model is scored on units that it has met, so the score overstates how it will do on new ones.",
    repair="Make the folds and the final test from whole units.",
    false_alarm="The model will only ever be used on units that it has met. Then the claim is new-row.",
    remedies=("folds", "reserve", "exclude"),
    counts="units",
)
def unit_crosses_split(subject: Subject) -> Faults:
    outline = subject.outline
    if not subject.protected:
        raise NeedsError("a claim that protects a group, site or block")
    parts = subject.parts
    for units in outline.open.columns(subject.protected):
        crossing = _crossing(subject, units, parts)
        if len(rows := np.flatnonzero(crossing[units.codes] & (parts >= 0))):
            count, at_fault = int(crossing.sum()), units.take(rows)
            title = f"Rows of each {units.name} in each fold"
            yield Fault(
                message=f"{rows_that(count, 'lies', 'lie', 'value')} on both sides of a boundary in "
                f"{named([units.name])}, with {counted(len(rows))} in all.",
                columns=[units.name],
                rows=outline.where(rows),
                count=count,
                examples=[clipped(units.spell(value)) for value in np.unique(units.values[rows])[:MOST_EXAMPLES]],
                picture=pictures.crosstab(title, at_fault, outline.part_column(outline.open).take(rows)),
            )
    if unopened := [name for name in subject.protected if name not in outline.open.names]:
        raise NeedsError(f"the role of group, site or block for {named(unopened)}")


@check(
    "too-close",
    Severity.ERROR,
    title="A training row is inside the buffer",
    sees="Training rows no further than the declared buffer from a row that is held out against them. For "
    "longitude and latitude the distance is in metres over the globe.",
    harm="Close neighbours share soil, weather or pixels, so the held-out row is partly known already.",
    repair="Save block folds with the buffer, which drops such rows from training, or exclude them.",
    false_alarm="The buffer is in another unit than the coordinates.",
    remedies=("folds", "exclude"),
)
def too_close(subject: Subject) -> Faults:
    outline, buffer = subject.outline, subject.design.buffer
    if buffer is None or not (axes := coordinates(subject, outline.open)):
        raise NeedsError("coordinates and a buffer")
    plane = np.column_stack([axis.values for axis in axes])
    points = on_globe(plane) if subject.roles.lon else plane
    order = order_in_time(subject) if subject.claim is Claim.FUTURE and subject.roles.date else None
    close = np.zeros(len(outline), dtype=bool)
    for held_out, training in outline.splits(_near_a_boundary(points, subject.parts, buffer), order):
        training = training[~close[training]]
        close[training] = within(points[training], points[held_out], buffer)
    if len(rows := outline.where(close)):
        parts = outline.part_column(outline.open)
        yield Fault(
            message=f"{rows_that(len(rows), 'lies', 'lie', 'training row')} within the buffer of "
            f"{buffer:,g}{' m' if subject.roles.lon else ''} around a held-out row.",
            columns=[axis.name for axis in axes],
            rows=rows,
            picture=pictures.scatter("Folds on the map", *axes, parts.marking(close, "too close"), same_scale=True),
        )


@check(
    "fold-lacks-class",
    Severity.ERROR,
    title="A fold lacks a class",
    sees="Folds with only one class of a binary target. With more classes, a fold that lacks one is a warning.",
    harm="AUC, recall and their like are undefined in such a fold, and the mean over the others is not the score "
    "that was planned.",
    repair="Use stratified folds, or fewer folds.",
    false_alarm="The target is a count or a rating, and not classes. Declare it as regression.",
    remedies=("folds", "accept", "contract"),
    counts="folds",
)
def fold_lacks_class(subject: Subject) -> Faults:
    outline = subject.outline
    if not outline.has_folds:
        raise NeedsError("folds")
    parts = outline.parts_of(subject.labelled)
    if subject.task is Task.REGRESSION and not subject.may_be_classes:
        raise NeedsError("a target with classes")
    rows = subject.labelled.subset((parts >= 0) & (parts != outline.test_part))
    folds, classes = outline.part_column(rows), rows[subject.roles.target]
    if len(lacking := _lacking(folds, classes, only_common=subject.task is Task.REGRESSION)):
        binary = subject.task is Task.BINARY
        yield Fault(
            message=f"{rows_that(len(lacking), 'has', 'have', 'fold')} "
            f"{'only one class' if binary else 'no row of some class'} of {named([classes.name])}.",
            columns=[classes.name, *subject.roles.columns("fold")],
            rows=rows.positions[np.isin(folds.values, lacking)],
            count=len(lacking),
            severity=Severity.ERROR if binary else Severity.WARNING,
            examples=[clipped(folds.spell(fold)) for fold in lacking[:MOST_EXAMPLES]],
            picture=pictures.crosstab("Rows of each class in each fold", folds, classes),
        )


def coordinates(subject: Subject, frame: Frame) -> tuple[Column, Column] | None:
    if not subject.roles.coordinates:
        return None
    east, north = frame.columns(subject.roles.coordinates)
    return (east, north) if east.kind is north.kind is Kind.NUMBER else None


def _lacking(folds: Column, classes: Column, *, only_common: bool) -> np.ndarray:
    """With `only_common`, a value is missed only where chance would surely have put it, since it may be a count."""
    size = max(len(classes.counts), 2)
    held = np.unique(folds.values.astype(np.int64) * size + classes.codes)
    used = np.flatnonzero(folds.counts)
    if not only_common:
        return used[np.bincount(held // size)[used] < size]
    absent = ~np.isin(used[:, None] * size + np.arange(len(classes.counts)), held)
    expected = np.outer(folds.counts[used], classes.counts) / len(classes)
    return used[(absent & (expected > surprise_needed(absent.size))).any(axis=1)]


def _near_a_boundary(points: np.ndarray, parts: np.ndarray, distance: float) -> np.ndarray:
    """A quick superset of the rows that have a row of another part within this distance.

    With grids shifted by more than the distance, each axis parts such a pair in one grid at most. So of one
    more grid than there are axes, some grid has both in one cell.
    """
    rows, grids = np.flatnonzero(located(points) & (parts >= 0)), points.shape[1] + 1
    shift = 1.01 * max(distance, 1e-9 * np.abs(points[rows]).max(initial=1))
    places, parts = np.floor(points[rows].T / shift).astype(np.int64, order="C"), parts[rows]
    near = np.zeros(len(rows), dtype=bool)
    for grid in range(grids):
        keys = np.zeros(len(rows), dtype=np.uint64)
        for place in places:
            keys += ((place + grid) // grids).view(np.uint64)
            mix(keys)
        cells, order = sorted_with_rows(keys)
        numbers = np.cumsum(np.diff(cells, prepend=cells[:1]) != 0)
        near[order[straddling(numbers, parts[order])[numbers]]] = True
    return rows[near]


def _crossing(subject: Subject, units: Column, parts: np.ndarray) -> np.ndarray:
    """True for each unit that a fit both trains on and holds out, and a last False for rows with no unit."""
    crossing = straddling(units.codes, parts)
    if subject.design.withheld and crossing.any():
        rows, crossing = np.flatnonzero(crossing[units.codes]), np.zeros_like(crossing)
        for held_out, training in subject.outline.splits(rows):
            crossing[np.intersect1d(units.codes[held_out], units.codes[training])] = True
    return crossing
