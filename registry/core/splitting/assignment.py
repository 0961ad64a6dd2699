"""One division of rows into folds."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from registry.core.arrays import from_numpy, texts

#: The fold of rows that are never validated.
TRAIN = -1
TRAIN_NAME = "train"
#: Rows that an assignment says nothing of: outside an inner split, or new since the folds were saved.
ABSENT = -2


class Drop(StrEnum):
    """Why a row is left out."""

    BUFFER = "buffer"
    GAP = "gap"
    LATE_LABEL = "late_label"
    MIXED = "mixed"
    UNPLACEABLE = "unplaceable"

    @property
    def phrase(self) -> str:
        return _PHRASES[self]


_PHRASES = {
    Drop.BUFFER: "within the buffer",
    Drop.GAP: "within the gap",
    Drop.LATE_LABEL: "labelled too late",
    Drop.MIXED: "sharing a unit across the boundary",
    Drop.UNPLACEABLE: "lacking a unit, date or position",
}


class Split(NamedTuple):
    name: str
    train: np.ndarray
    validation: np.ndarray


@dataclass
class Assignment:
    names: list[str]
    #: For each row, its fold's index in `names`, or TRAIN, or ABSENT.
    codes: np.ndarray
    #: Whether a fold trains on earlier folds only.
    chronological: bool = False
    #: By fold's index and reason, the positions that the fold leaves out.
    dropped: dict[int, dict[Drop, np.ndarray]] = field(default_factory=dict)
    #: By fold's index, the division of its training rows.
    inner: dict[int, Assignment] = field(default_factory=dict)

    def masks(self, fold: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows that train for this fold, and those that it validates."""
        kept = self.codes != ABSENT
        for positions in self.dropped.get(fold, {}).values():
            kept[positions] = False
        return kept & (self.codes < fold if self.chronological else self.codes != fold), kept & (self.codes == fold)

    def split(self, fold: int) -> Split:
        train, validation = self.masks(fold)
        return Split(self.names[fold], np.flatnonzero(train), np.flatnonzero(validation))

    def splits(self) -> Iterator[Split]:
        """Every fold that still has rows on both sides; exclusions since saving may have emptied one."""
        every = map(self.split, range(len(self.names)))
        return (split for split in every if len(split.train) and len(split.validation))

    def labels(self) -> pa.Array:
        """Each row's fold by name; null where it has none."""
        return texts([None, TRAIN_NAME, *self.names]).take(from_numpy(self.codes - ABSENT))

    def within(self, positions: np.ndarray, total: int) -> Assignment:
        """This assignment of some of a table's rows, restated for the whole table."""
        codes = np.full(total, ABSENT, dtype=np.int16)
        codes[positions] = self.codes
        dropped = {fold: {why: positions[at] for why, at in drops.items()} for fold, drops in self.dropped.items()}
        return Assignment(self.names, codes, self.chronological, dropped)


def numbered(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]
