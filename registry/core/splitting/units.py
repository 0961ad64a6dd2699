"""The sets of rows that must stay together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
lazy from scipy.sparse import coo_array
lazy from scipy.sparse.csgraph import connected_components

from registry.core.arrays import from_numpy, tally
from registry.core.errors import InputError

#: Columns whose links put more than this share of the rows in one unit are crossed, not nested.
CROSSED_SHARE = 0.75


@dataclass(frozen=True)
class Units:
    #: What they are, for a message: values of “site”.
    subject: str
    #: For each row, its unit's index; -1 where it has none.
    codes: np.ndarray
    #: For each unit, a name, and a hash that does not depend on the order of the rows.
    names: pa.Array
    keys: np.ndarray

    def __len__(self) -> int:
        return len(self.keys)

    def touched_by(self, rows: np.ndarray) -> np.ndarray:
        """The rows that share a unit with any of these."""
        touched = np.zeros(len(self) + 1, dtype=bool)
        touched[self.codes[rows]] = True
        touched[-1] = False
        return touched[self.codes]

    def count_in(self, rows: np.ndarray) -> int:
        return int(np.count_nonzero(tally(self.codes[rows])))

    @property
    def largest_share(self) -> float:
        return float(np.bincount(self.codes).max() / len(self.codes))


def link(columns: Sequence[Units]) -> Units:
    """The smallest units that split no value of any of these columns. Every row must have a value in each."""
    first, *others = columns
    if not others:
        return first
    component = _components(columns)
    by_key = np.argsort(first.keys)
    leaders = by_key[np.unique(component[by_key], return_index=True)[1]]
    subject = first.subject if len(leaders) == len(first) else "separate sets of " + _joined(columns)
    return Units(subject, component[first.codes], first.names.take(from_numpy(leaders)), first.keys[leaders])


def link_unless_crossed(columns: Sequence[Units]) -> Units:
    linked = link(columns)
    if linked.largest_share > max(CROSSED_SHARE, *(column.largest_share for column in columns)):
        raise InputError(
            f"The {_joined(columns)} are crossed: they tie {linked.largest_share:.0%} of the rows together, so no "
            "division keeps all of them whole. Protect one column only, or hold them out as crossed, which drops "
            "the mixed rows.",
            setting="crossed",
        )
    return linked


def _components(columns: Sequence[Units]) -> np.ndarray:
    """For each value of the first column, the index of the set that shared rows tie it into."""
    first, *others = columns
    ends = np.cumsum([len(column) for column in columns])
    sources = np.tile(first.codes, len(others))
    targets = np.concatenate([column.codes + start for column, start in zip(others, ends, strict=False)])
    graph = coo_array((np.ones(len(sources), dtype=bool), (sources, targets)), shape=(ends[-1], ends[-1]))
    return connected_components(graph, directed=False)[1][: len(first)]


def _joined(columns: Sequence[Units]) -> str:
    return " and ".join(column.subject for column in columns)
