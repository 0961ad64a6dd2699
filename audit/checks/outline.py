"""What may be known of every row, sealed or not."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from audit.checks.design import FINAL_TEST
from audit.checks.frame import Column, Frame
from audit.checks.once import once
from registry.core.arrays import texts
from registry.core.splitting.assignment import TRAIN_NAME
from registry.core.table import Kind, Side


@dataclass(frozen=True, kw_only=True, eq=False)
class Outline:
    """The included rows: their open columns, their sides and folds, and which cells are blank or unreadable."""

    open: Frame
    kinds: Mapping[str, Kind]
    side: np.ndarray
    fold: Column | None
    ids: pa.ChunkedArray | None
    short: np.ndarray
    blank: Callable[[str], np.ndarray]
    unreadable: Callable[[str], np.ndarray]
    #: By column, the positions of rows whose partition or excluded flag means nothing known.
    unknown_words: Mapping[str, np.ndarray]
    #: The positions of the excluded rows, and the reason for each.
    excluded: np.ndarray
    reasons: Column
    withheld: Mapping[str, Sequence[int] | np.ndarray]

    def __len__(self) -> int:
        return len(self.open)

    def where(self, rows: np.ndarray) -> np.ndarray:
        """The positions in the table of the included rows that a mask or an index picks."""
        return self.open.positions[rows]

    @once
    def in_test(self) -> np.ndarray:
        return self.side == Side.TEST

    @once
    def has_folds(self) -> bool:
        return self.fold is not None and self.fold.filled > 0

    @once
    def part_names(self) -> list[str]:
        """A boundary lies between any two parts: the folds, or else development, and last the test."""
        folds = self.fold.labels if self.fold is not None and self.has_folds else None
        return [*(["development"] if folds is None else folds.to_pylist()), "final test"]

    @property
    def test_part(self) -> int:
        return len(self.part_names) - 1

    @once
    def parts(self) -> np.ndarray:
        """Each row's place in `part_names`, or -1 if it has none yet."""
        if self.fold is not None and self.has_folds:
            return np.where(self.in_test, self.test_part, self.fold.values)
        return np.where(self.in_test, self.test_part, np.where(self.side == Side.DEVELOPMENT, 0, -1)).astype(np.int32)

    def parts_of(self, frame: Frame) -> np.ndarray:
        return self.parts[self.index_of(frame)]

    def part_column(self, frame: Frame) -> Column:
        return Column("fold", Kind.TEXT, self.parts_of(frame), texts(self.part_names))

    def index_of(self, frame: Frame) -> np.ndarray | slice:
        """Where a frame's rows are among the included ones."""
        return slice(None) if len(frame) == len(self) else self._index[frame.positions]

    def only_trains(self, part: int) -> bool:
        return self.part_names[part].casefold() == TRAIN_NAME

    def withheld_from(self, part: int, rows: np.ndarray) -> np.ndarray:
        """Which of these rows are dropped from training when this part is held out."""
        dropped = self.withheld.get(FINAL_TEST if part == self.test_part else self.part_names[part], ())
        return np.isin(self.where(rows), dropped) if len(dropped) else np.zeros(len(rows), dtype=bool)

    def splits(self, rows: np.ndarray, order: np.ndarray | None = None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Among these rows, those held out and those trained on, for each fit.

        With `order`, each part's place in time, a fit trains on earlier parts only.
        """
        parts = self.parts[rows]
        for part in np.unique(parts[parts >= 0]):
            if not self.only_trains(part):
                training = (parts >= 0) & (parts != part) & (parts != self.test_part)
                if order is not None:
                    training &= order[parts] < order[part]
                yield rows[parts == part], rows[training & ~self.withheld_from(part, rows)]

    @once
    def _index(self) -> np.ndarray:
        index = np.full(len(self) + len(self.excluded), -1)
        index[self.open.positions] = np.arange(len(self))
        return index


def has_boundary(parts: np.ndarray) -> bool:
    placed = parts[parts >= 0]
    return bool(len(placed) and placed.min() != placed.max())


def straddling(units: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """True for each unit with rows in two parts, and a last False, which the code -1 picks."""
    size, placed = units.max(initial=-1) + 2, (units >= 0) & (parts >= 0)
    units, parts = units[placed], parts[placed]
    some_part, found = np.zeros(size, dtype=parts.dtype), np.zeros(size, dtype=bool)
    some_part[units] = parts
    found[units[some_part[units] != parts]] = True
    return found
