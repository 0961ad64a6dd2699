"""Columns as NumPy arrays, made when a check first asks for them."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from audit.checks.once import Memo, once
from audit.checks.summary import Summary
from registry.core.arrays import codes, from_numpy, numbers, tally, texts
from registry.core.table import Kind, kind_of
from registry.core.times import as_datetime

#: Up to this many labels are put in alphabetical order, so that ties fall the same way in any row order.
MOST_SORTED = 5_000


class Column:
    """Text is codes into `labels`, -1 where missing. The rest is floats, NaN where missing; times are microseconds."""

    def __init__(self, name: str, kind: Kind, values: np.ndarray, labels: pa.Array | None = None) -> None:
        self.name, self.kind, self.values, self.labels = name, kind, values, labels

    @classmethod
    def read(cls, table: pa.Table, name: str) -> Column:
        kind = kind_of(table, name)
        if kind is not Kind.TEXT:
            return cls(name, kind, numbers(table[name]))
        values, labels = codes(table[name])
        if len(labels) <= MOST_SORTED:
            order = pc.sort_indices(labels)
            values, labels = renumber(values, np.argsort(numbers(order))), labels.take(order)
        return cls(name, kind, values, labels)

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: np.ndarray) -> Column:
        """These rows, with no trace of the labels that only other rows have."""
        values = self.values[rows]
        if self.labels is None:
            return Column(self.name, self.kind, values)
        used = tally(values, len(self.labels)) > 0
        if used.all():
            return Column(self.name, self.kind, values, self.labels)
        return Column(self.name, self.kind, renumber(values, used.cumsum() - 1), self.labels.filter(from_numpy(used)))

    def marking(self, rows: np.ndarray, label: str) -> Column:
        """This text column with one more label, given to the rows of a mask."""
        assert self.labels is not None
        labels = texts([*self.labels.to_pylist(), label])
        return Column(self.name, self.kind, np.where(rows, len(self.labels), self.values), labels)

    @property
    def is_text(self) -> bool:
        return self.kind is Kind.TEXT

    @once
    def missing(self) -> np.ndarray:
        return self.values < 0 if self.is_text else np.isnan(self.values)

    @once
    def summary(self) -> Summary | None:
        """None for text, and for a column with no value."""
        return None if self.is_text else Summary.of(self.values)

    @once
    def codes(self) -> np.ndarray:
        """Each row's place among the distinct values, -1 where missing."""
        if self.is_text:
            return self.values
        return np.where(self.missing, -1, np.unique(self.values, return_inverse=True)[1])

    @once
    def counts(self) -> np.ndarray:
        """Rows for each code."""
        return tally(self.codes)

    @property
    def filled(self) -> int:
        return len(self) - int(np.count_nonzero(self.missing))

    @once
    def distinct(self) -> int:
        return self.summary.distinct if self.summary else int(np.count_nonzero(self.counts))

    @once
    def collision(self) -> float:
        """The chance that two rows agree, a gap agreeing with a gap."""
        tied = self.summary.tied_pairs if self.summary else pairs(self.counts).sum()
        return max(float(tied + pairs(len(self) - self.filled)), 1) / max(float(pairs(len(self))), 1)

    def spell(self, value: float) -> str:
        """One of `values` as people write it."""
        if self.labels is not None:
            return self.labels[int(value)].as_py()
        if self.kind is Kind.TIME:
            return as_datetime(value).isoformat(" ")[:19].removesuffix(" 00:00:00")
        return str(bool(value)).lower() if self.kind is Kind.BOOLEAN else f"{value:.15g}"


class Frame:
    """Some columns of some rows. It keeps no reference to any other cell that a check could follow."""

    def __init__(self, names: Sequence[str], positions: np.ndarray, load: Callable[[str], Column]) -> None:
        self.names = dict.fromkeys(names).keys()
        #: Where each row is in the table.
        self.positions = positions
        self._load, self._columns = load, Memo()

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, name: str) -> Column:
        if name not in self.names:
            raise KeyError(name)
        return self._columns.get(name, lambda: self._load(name))

    def columns(self, names: Sequence[str] | None = None) -> list[Column]:
        return [self[name] for name in (self.names if names is None else names) if name in self.names]

    def subset(self, rows: np.ndarray) -> Frame:
        """The rows that a mask or ascending positions pick."""
        positions = self.positions[rows]
        if len(positions) == len(self):
            return self
        return Frame(list(self.names), positions, lambda name: self[name].take(rows))


def renumber(codes: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Each code's entry in `new`, and still -1 where it was."""
    return np.append(new, -1).astype(np.int32)[codes]


def pairs(count: np.ndarray | int) -> np.ndarray:
    return np.multiply(count, np.subtract(count, 1) / 2)
