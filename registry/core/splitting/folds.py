"""Drawing the folds of a design, with their repeats and inner folds."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from registry.core.claims import Task
from registry.core.errors import InputError
from registry.core.modelling import infer_task
from registry.core.roles import Roles
from registry.core.splitting.assignment import ABSENT, Assignment, Split
from registry.core.splitting.choosing import refuse_contradictions
from registry.core.splitting.design import MAX_SPLITS, FoldDesign
from registry.core.splitting.drops import drops
from registry.core.splitting.rows import Rows
from registry.core.splitting.strategies import STRATEGIES


@dataclass(frozen=True)
class Folds:
    """The folds of one table. Positions count its rows from 0."""

    design: FoldDesign
    repeats: list[Assignment]

    def splits(self) -> Iterator[Split]:
        """Every outer split of every repeat, less the rows that it drops."""
        for repeat, assignment in enumerate(self.repeats):
            for split in assignment.splits():
                yield split._replace(name=self.name(repeat, split.name))

    def inner_splits(self, outer: str) -> Iterator[Split]:
        """The splits of the named outer split's training rows, as positions in the whole table."""
        for repeat, assignment in enumerate(self.repeats):
            for fold, inner in assignment.inner.items():
                if self.name(repeat, assignment.names[fold]) == outer:
                    yield from inner.splits()

    def name(self, repeat: int, fold: str) -> str:
        return f"{fold} (repeat {repeat + 1})" if len(self.repeats) > 1 else fold

    def labels(self) -> pa.Array:
        """Each row's outer fold in the first repeat."""
        return self.repeats[0].labels()

    @property
    def unplaced(self) -> int:
        """How many rows have joined the table since these folds were saved. They take part in no split."""
        return int(np.count_nonzero(self.repeats[0].codes == ABSENT))


def make_folds(table: pa.Table, roles: Roles, design: FoldDesign, *, task: Task | None = None) -> Folds:
    """Divide exactly these rows. The same rows and design give the same folds, in whatever order the rows come."""
    refuse_contradictions(design)
    if not len(table):
        raise InputError("There are no development rows to divide.")
    rows = Rows(table, roles, design, task or infer_task(table[roles.target]))
    _refuse_blanks(rows)
    rows = rows.with_blocks()
    later = (rows.redesigned(seed=_derived(design.seed, repeat)) for repeat in range(1, design.repeats))
    return Folds(rows.design, [_nested(rows), *map(_nested, later)])


def _nested(rows: Rows) -> Assignment:
    design = rows.design
    outer = _assign(rows)
    if (splits := len(outer.names) * design.repeats * max(design.inner_folds, 1)) > MAX_SPLITS:
        raise InputError(f"That is {splits:,} splits, and {MAX_SPLITS:,} are the most. Ask for fewer.", setting="folds")
    for fold in range(len(outer.names) if design.inner_folds else 0):
        outer.inner[fold] = _inner(rows, outer.split(fold), _derived(design.seed, 0, fold))
    return outer


def _inner(rows: Rows, outer: Split, seed: int) -> Assignment:
    design = replace(rows.design, strategy=rows.design.method, folds=rows.design.inner_folds, seed=seed)
    training = replace(rows.take(outer.train), design=design)
    try:
        return _assign(training).within(outer.train, len(rows))
    except InputError as error:
        raise InputError(f"The inner folds cannot be drawn. {error.message}", setting="inner_folds") from error


def _assign(rows: Rows) -> Assignment:
    assignment = STRATEGIES[rows.design.strategy].assign(rows)
    assignment.codes = assignment.codes.astype(np.int16)
    for fold in range(len(assignment.names)):
        train, validation = assignment.masks(fold)
        if not validation.any():
            raise InputError(
                f"No row belongs to fold {fold + 1} by every crossed column. Ask for fewer folds, or protect one.",
                setting="folds",
            )
        if found := drops(rows, train, validation):
            assignment.dropped[fold] = found
            _refuse_emptied(assignment, fold)
    return assignment


def _refuse_emptied(assignment: Assignment, fold: int) -> None:
    for mask, purpose in zip(assignment.masks(fold), ("train on", "validate"), strict=True):
        if not mask.any():
            causes = " or ".join(reason.phrase for reason in assignment.dropped[fold])
            raise InputError(
                f"Fold {fold + 1} has nothing to {purpose} once the rows {causes} are left out. "
                "Try another number of folds, a smaller buffer or gap, or fewer protected columns."
            )


def _refuse_blanks(rows: Rows) -> None:
    for need, blank in rows.blanks().items():
        if count := np.count_nonzero(blank):
            raise InputError(
                f"This design needs {need} on every row, and {count:,} of {len(rows):,} lack it. "
                "Fill them in or exclude them."
            )


def _derived(seed: int, *path: int) -> int:
    return int(np.random.SeedSequence(seed, spawn_key=path).generate_state(1)[0])
