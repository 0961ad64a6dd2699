"""Rows that are the same but for rounding or tiny noise.

Shifted grids over the finest columns bring close rows together, and whole rows are then compared. The distance
between two rows is their largest difference in any column, in units of that column's spread.
"""

from collections.abc import Callable, Iterator

import numpy as np

from audit.checks.chance import is_excess, sample_rows
from audit.checks.check import Fault, Faults, NeedsError, Severity, check
from audit.checks.dependence.duplicates import finest_first, in_table_order
from audit.checks.frame import Column, pairs
from audit.checks.repeats import alike, sorted_with_rows
from audit.checks.subject import Predictors, Subject
from audit.checks.target import ranks
from registry.core.phrases import counted
from registry.core.table import Kind

#: With fewer distinct values a column is a rating or a code, and must agree exactly.
FEWEST_LEVELS = 12
#: A grid's cells are at most this wide, in spreads, and hold about this many rows.
WIDEST_CELL, ROWS_IN_CELL = 0.6, 0.1
#: A cell of width w holds two normal values with a chance of about w / 3.5.
NORMAL_WIDTH = 3.5
MOST_GRID_COLUMNS, MOST_CHANCE_COLUMNS = 8, 16
#: Dependence that correlations do not show brings more pairs together; this is the allowance.
ALLOWANCE = 2
#: The distances that are tried as "tiny", as shares of a cell.
RADII = 0.2 / 1.5 ** np.arange(20)


@check(
    "near-duplicates",
    Severity.WARNING,
    title="Rows across a boundary are almost the same",
    sees="Pairs of rows across a boundary that agree in every predictor to within a small part of its spread, "
    "when chance would bring none so close with no crowd of pairs just a little further apart.",
    harm="They are one case saved twice, or resampled or augmented before the split. The model is scored on "
    "what it was taught.",
    repair="Exclude one row of each pair, or give both one group. Oversample and augment only inside training.",
    false_alarm="A steady process was measured twice, and its readings really are that close.",
    remedies=("exclude", "accept", "folds"),
    compares_sealed=True,
)
def near_duplicates(subject: Subject, predictors: Predictors) -> Faults:
    parts, columns = subject.parts, finest_first(predictors)
    if not any(map(_is_measured, columns)):
        raise NeedsError("a predictor that is measured on a fine scale")
    gridded, width = _grid(columns)
    first, second = _candidates(gridded, width, parts)
    first, second, distances = _close_pairs(columns, first, second, width)
    if not len(distances):
        return
    by_chance = _chance_pairs(columns[:MOST_CHANCE_COLUMNS])
    for radius in width * RADII:
        close = distances <= radius
        if close.any() and _stand_out(distances, radius, by_chance):
            rows = np.union1d(first[close], second[close])
            yield Fault(
                message=f"{counted(len(rows))} have a twin across a boundary that differs by no more than rounding "
                "or tiny noise in any predictor.",
                columns=in_table_order(columns, predictors),
                rows=subject.outline.where(rows),
            )
            return


def _is_measured(column: Column) -> bool:
    return column.kind in (Kind.NUMBER, Kind.TIME) and column.distinct >= FEWEST_LEVELS


def _grid(columns: list[Column]) -> tuple[list[Column], float]:
    """The fewest columns, and the widest cells, that leave most rows alone in theirs."""
    measured = [column for column in columns if _is_measured(column)][:MOST_GRID_COLUMNS]
    usable = measured + [column for column in columns if not _is_measured(column)][:MOST_GRID_COLUMNS]
    for width in WIDEST_CELL / 1.5 ** np.arange(30):
        chances = [_chance_of_one_cell(each, width) for each in usable]
        crowding = len(columns[0]) * np.cumprod(chances)
        if crowding[-1] <= ROWS_IN_CELL:
            return usable[: 1 + np.count_nonzero(crowding > ROWS_IN_CELL)], width
    return usable, WIDEST_CELL / 100


def _chance_of_one_cell(column: Column, width: float) -> float:
    if not (_is_measured(column) and (summary := column.summary)):
        return column.collision
    crowded = max(summary.spread / summary.bulk, 1) if summary.bulk else 1
    return max(column.collision, min(crowded * width / NORMAL_WIDTH, 1))


def _candidates(columns: list[Column], width: float, parts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs across a boundary that share a cell of some grid."""
    found = []
    for keys in _cell_keys(columns, width):
        cells, rows = sorted_with_rows(keys)
        for lag in (1, 2, 3):
            together = np.flatnonzero(cells[lag:] == cells[:-lag])
            first, second = rows[together], rows[together + lag]
            across = (parts[first] != parts[second]) & (np.minimum(parts[first], parts[second]) >= 0)
            found.append(first[across] * len(parts) + second[across])
    return np.divmod(np.concatenate(found), len(parts))


def _cell_keys(columns: list[Column], width: float) -> Iterator[np.ndarray]:
    """A hash of each row's cell, for each grid. Small tables can afford more grids, and so miss fewer pairs."""
    size, random = len(columns[0]), np.random.default_rng(0)
    grids = 3 if size > 100_000 else 8
    places = [_place(column, width) for column in columns]
    for shift in range(grids):
        keys = np.zeros(size, dtype=np.uint64)
        for place in places:
            cell = ((place + np.int32(shift * 256 // grids)) >> 8).astype(np.uint64)
            cell *= random.integers(2**63, dtype=np.uint64) * np.uint64(2) + np.uint64(1)
            keys += cell
        yield keys


def _place(column: Column, width: float) -> np.ndarray:
    """In 256ths of a cell. A column that must agree exactly gives each value a cell of its own."""
    if _is_measured(column) and column.summary:
        place = (column.values - column.summary.median) * (256 / (width * column.summary.spread))
        return np.fmin(np.fmax(place, -(2**30), out=place), 2**30, out=place).astype(np.int32)
    return (column.codes * 256).astype(np.int32)


def _close_pairs(
    columns: list[Column], first: np.ndarray, second: np.ndarray, width: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pairs within a cell's width in every column, each once. Exact copies belong to `duplicate-rows`."""
    distances = np.zeros(len(first))
    for column in reversed(columns):
        distances = np.maximum(distances, _difference(column, first, second))
        near = distances <= width
        first, second, distances = first[near], second[near], distances[near]
        if not len(first):
            break
    once = np.unique(first * len(columns[0]) + second, return_index=True)[1]
    once = once[distances[once] > 0]
    return first[once], second[once], distances[once]


def _difference(column: Column, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    apart = np.full(len(first), np.inf)
    if _is_measured(column) and column.summary:
        one, other = column.values[first], column.values[second]
        # Far out in a tail, noise and rounding grow with the value.
        scale = np.maximum(column.summary.spread, np.abs(one - column.summary.median) / 3)
        apart = np.fmin(np.abs(one - other) / scale, apart)
    return np.where(alike(column, first, second), 0, apart)


def _stand_out(distances: np.ndarray, radius: float, by_chance: Callable[[float], float]) -> bool:
    """Rows that merely crowd, even along a line, have three times as many pairs in the next shell as inside it."""
    inside = int((distances <= radius).sum())
    shell = int((distances <= 4 * radius).sum()) - inside
    crowding = max(shell - ALLOWANCE * by_chance(4 * radius), 0)
    expected = crowding / 3 + ALLOWANCE * by_chance(radius)
    return inside >= 2 * crowding and is_excess(inside, expected, times=5, tries=len(RADII))


def _chance_pairs(columns: list[Column]) -> Callable[[float], float]:
    """How many pairs lie within a radius by chance. Correlated columns give rows fewer directions to differ in."""
    size, random = len(columns[0]), np.random.default_rng(0)
    rows, (first, second) = sample_rows(size, 2_000), random.integers(size, size=(2, 4_000))
    differences = [_difference(each, first, second) for each in columns]
    densities = np.array([np.mean((apart > 0) & (apart <= 0.1)) / 0.1 for apart in differences])
    densities = np.maximum(densities, [1 / NORMAL_WIDTH if _is_measured(each) else 0 for each in columns])
    collisions = np.array([each.collision for each in columns])
    ranked = np.array([ranks(np.nan_to_num(each.values[rows], nan=np.inf)) for each in columns])
    correlations = np.nan_to_num(np.atleast_2d(np.corrcoef(ranked)))

    def within(radius: float) -> float:
        chances = np.minimum(collisions + densities * radius, 1)
        # A direction narrower than the radius separates no pair, so each column's own chance is a floor.
        room = np.linalg.det(correlations + np.diag(chances**2)) / np.prod(1 + chances**2)
        return float(pairs(size) * min(1, chances.prod() / np.sqrt(max(room, 1e-300))))

    return within
