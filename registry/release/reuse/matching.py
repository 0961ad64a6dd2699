"""How many rows two tables share beyond chance, whatever their columns are called and however they are ordered."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy import optimize, sparse, special

from audit.checks.chance import sample_rows
from registry.core.arrays import codes, from_numpy
from registry.core.identity import hash_rows
from registry.core.roles import loosely
from registry.core.table import Kind, kind_of

#: The chance of a false alarm that one comparison may take.
FALSE_ALARM_RATE = 1e-4
FEWEST_MATCHES = 3
#: Matches must be this many times as frequent as in columns drawn independently. A full grid of settings is not.
TIMES_CHANCE = 4
#: Columns that share a name stand for the whole row if they are this much of the narrower table.
NAMED_SHARE = 2 / 3
#: Fewer rows than this say too little of how often rows are alike by chance.
FEW_ROWS = 50
#: Once two tables are known to be copies, this much doubt is allowed of which rows the copies are.
DOUBT_AMONG_COPIES = 1e-3
SAMPLED_CELLS = 1_000_000


class Prints(NamedTuple):
    """A hash of each row, and the chance that two rows would share one if the columns were independent."""

    rows: np.ndarray
    chance: float


def rows_in_common(test: pa.Table, seen: pa.Table) -> int:
    """The number of test rows that are copies of seen rows; 0 if chance could explain those that are alike."""
    test, seen = _comparable(test), _comparable(seen)
    if not (test.num_rows and seen.num_rows and test.num_columns and seen.num_columns):
        return 0
    return max(_beyond_chance(ours, theirs) for ours, theirs in _views(test, seen))


def few_rows_in_common(ours: pa.Table, theirs: pa.Table, in_test: np.ndarray, in_seen: np.ndarray) -> int:
    """The same for small parts of two tables. The whole tables show whether they are copies, and what chance is."""
    ours, theirs = _comparable(ours), _comparable(theirs)
    if not (ours.num_columns and theirs.num_columns):
        return 0
    copies = [(test, seen) for test, seen in _views(ours, theirs) if _beyond_chance(test, seen)]
    return max((_among_copies(test, seen, in_test, in_seen) for test, seen in copies), default=0)


def _among_copies(test: Prints, seen: Prints, in_test: np.ndarray, in_seen: np.ndarray) -> int:
    matches = int(np.isin(test.rows[in_test], seen.rows[in_seen]).sum())
    chance = max(np.sqrt(test.chance * seen.chance), _repeat_rate(test.rows), _repeat_rate(seen.rows))
    expected = in_test.sum() * in_seen.sum() * chance
    return matches if matches and special.pdtrc(matches - 1, expected) <= DOUBT_AMONG_COPIES else 0


def _repeat_rate(rows: np.ndarray) -> float:
    """How often two rows of one table are alike. Columns that depend on each other raise it."""
    counts = np.unique(rows, return_counts=True)[1]
    return float((counts * (counts - 1.0)).sum() / max(len(rows) * (len(rows) - 1), 1))


def _comparable(table: pa.Table) -> pa.Table:
    """Numbers in single precision, as some copies keep them; and no text that only names its row."""
    kept = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        if kind_of(table, name) is Kind.NUMBER:
            kept[name] = column.cast(pa.float32(), safe=False)
        elif kind_of(table, name) is not Kind.TEXT or len(codes(column)[1]) < len(column):
            kept[name] = column
    return pa.table(kept)


def _views(test: pa.Table, seen: pa.Table) -> Iterator[tuple[Prints, Prints]]:
    """Rows under each likely pairing of columns; and as bags of cells, for when columns are too alike to pair."""
    ours, theirs = optimize.linear_sum_assignment(_overlap(test, seen), maximize=True)
    by_values = tuple(zip(ours.tolist(), theirs.tolist(), strict=True))
    by_place = tuple(enumerate(range(test.num_columns))) if test.num_columns == seen.num_columns else ()
    for pairs in filter(None, {by_values, by_place, _by_name(test, seen)}):
        yield _in_order(test.select([at for at, _ in pairs])), _in_order(seen.select([at for _, at in pairs]))
    yield _as_bags(test.select(ours.tolist())), _as_bags(seen.select(theirs.tolist()))


def _by_name(test: pa.Table, seen: pa.Table) -> tuple[tuple[int, int], ...]:
    theirs = {loosely(name): place for place, name in enumerate(seen.column_names)}
    names = enumerate(map(loosely, test.column_names))
    pairs = tuple((place, theirs[name]) for place, name in names if name in theirs)
    return pairs if len(pairs) >= NAMED_SHARE * min(test.num_columns, seen.num_columns) else ()


def _in_order(table: pa.Table) -> Prints:
    return Prints(hash_rows(table, table.column_names), _chance(table))


def _as_bags(table: pa.Table) -> Prints:
    bags = np.zeros(table.num_rows, np.uint64)
    for name in table.column_names:
        bags += hash_rows(table, [name])
    return Prints(bags, _chance(table))


def _chance(table: pa.Table) -> float:
    return float(np.prod([np.square(shares).sum() for _, shares in _frequencies(table)]))


def _frequencies(table: pa.Table) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each column, its distinct cells as hashes, and the share of a sample that holds each."""
    sample = table.take(from_numpy(sample_rows(table.num_rows, SAMPLED_CELLS // table.num_columns)))
    for name in table.column_names:
        cells, counts = np.unique(hash_rows(sample, [name]), return_counts=True)
        yield cells, counts / sample.num_rows


def _overlap(test: pa.Table, seen: pa.Table) -> np.ndarray:
    """How alike each column of one table is to each of the other, by the values that they hold: from 0 to 1."""
    cells, shares = zip(*_frequencies(test), *_frequencies(seen), strict=True)
    column = np.repeat(np.arange(len(cells)), [len(each) for each in cells])
    value = np.unique(np.concatenate(cells), return_inverse=True)[1]
    roots = sparse.csr_array((np.sqrt(np.concatenate(shares)), (column, value)))
    return (roots[: test.num_columns] @ roots[test.num_columns :].T).toarray()


def _beyond_chance(test: Prints, seen: Prints) -> int:
    matches = int(np.isin(test.rows, seen.rows).sum())
    expected = len(test.rows) * len(seen.rows) * np.sqrt(test.chance * seen.chance)
    if (
        matches < max(FEWEST_MATCHES, TIMES_CHANCE * expected)
        or special.pdtrc(matches - 1, expected) > FALSE_ALARM_RATE
    ):
        return 0
    return matches if _twins_lie_across(test.rows, seen.rows) else 0


def _twins_lie_across(test: np.ndarray, seen: np.ndarray) -> bool:
    """Columns that depend on each other make rows alike by chance, but then as often within a table as across.

    Of the rows that occur exactly twice, chance puts at most half with one copy on each side.
    """
    _, which, counts = np.unique(np.r_[test, seen], return_inverse=True, return_counts=True)
    in_test = np.bincount(which[: len(test)], minlength=len(counts))
    twins, across = int((counts == 2).sum()), int(((counts == 2) & (in_test == 1)).sum())
    elsewhere = int((counts >= 2).sum()) - across
    return across >= max(FEWEST_MATCHES, 10 * elsewhere) or special.bdtrc(across - 1, twins, 0.5) < FALSE_ALARM_RATE
