"""Picks, from a few rows, the columns that might make up the target. Nothing here is a verdict."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np

from audit.checks.chance import sample_rows
from audit.checks.leakage.formula_fit import on_scale

MOST_TERMS = 8
#: Rows in each batch of the search for pairs. Some small batch is free of stray rows; a large one gets past gaps.
BATCHES = (48, 16, 16, 16, 16, 600)
#: Wide tables get only as many batches as fit in this many pairs.
PAIR_BUDGET = 2_000_000
#: Columns that are paired with all the others at a time.
BLOCK = 64
PROMISING_FIT = 0.98
PROBES_A_CLASS = 40

Comparison = Callable[[np.ndarray, np.ndarray], np.ndarray]


def likely_terms(values: Mapping[str, np.ndarray], target: np.ndarray, *, logarithmic: bool) -> Iterator[list[str]]:
    """Sets of columns, in the order given. Products and ratios are sums of logarithms."""
    names, y = list(values), on_scale(target, logarithmic)
    x = on_scale(np.column_stack(list(values.values())), logarithmic)[~np.isnan(y)]
    if len(x) >= BATCHES[1]:
        x, y = _standardised(x), _standardised(y[~np.isnan(y)])
        seen = set()
        for terms in _term_sets(x, y):
            if (key := tuple(sorted(terms))) not in seen:
                seen.add(key)
                yield [names[place] for place in key]


def likely_comparisons(values: Mapping[str, np.ndarray], positive: np.ndarray) -> Iterator[tuple[str, str, Comparison]]:
    """The pairs whose order best follows the class, on a few rows of each."""
    names, shares = list(values), []
    for rows in map(np.flatnonzero, (positive, ~positive)):
        rows = rows[sample_rows(len(rows), PROBES_A_CLASS if len(names) ** 2 > PAIR_BUDGET / 10 else 250)]
        shares.append(_share_greater(np.column_stack([column[rows] for column in values.values()])))
    # `a >= b` in one class is `b > a` in the other.
    for compare, lead in ((np.greater, shares[0] - shares[1]), (np.greater_equal, (shares[1] - shares[0]).T)):
        for first, second in _best(np.nan_to_num(lead), 0.8):
            yield names[first], names[second], compare


def _term_sets(x: np.ndarray, y: np.ndarray) -> Iterator[list[int]]:
    start = 0
    for size in BATCHES[: max(1, PAIR_BUDGET // x.shape[1] ** 2)]:
        rows = np.arange(start, start + min(size, len(x))) % len(x)
        yield from map(list, _best(_pair_fits(x[rows], y[rows]), PROMISING_FIT))
        start += size
    most = min(MOST_TERMS, len(x) // 4, x.shape[1])
    x, y = _fullest_rows(x, y)
    yield _forward_selection(x, y, most)
    if len(x) > x.shape[1] + 2:
        yield _largest_coefficients(x, y, most)


def _standardised(values: np.ndarray) -> np.ndarray:
    filled = np.maximum((~np.isnan(values)).sum(axis=0), 1)
    centred = values - np.nansum(values, axis=0) / filled
    return centred / np.sqrt(np.nansum(centred**2, axis=0) / filled)


def _best(scores: np.ndarray, least: float) -> list[tuple[int, int]]:
    first, second = np.nonzero(scores >= least)
    order = np.argsort(-scores[first, second], kind="stable")[:3]
    return list(zip(first[order].tolist(), second[order].tolist(), strict=True))


def _pair_fits(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """R² of the target on each pair of columns, over the rows that have both."""
    filled, x, fits = (~np.isnan(x)).astype(float), np.nan_to_num(x), np.zeros((x.shape[1], x.shape[1]), np.float32)
    terms = np.stack([filled, x, x * x, x * y[:, None], filled * y[:, None], filled * y[:, None] ** 2])
    for start in range(0, x.shape[1], BLOCK):
        block, rest = terms[:, :, start : start + BLOCK].transpose(0, 2, 1), terms[:, :, start:]
        size, a, aa, ay, t, tt = block @ rest[0]
        b, bb, by = block[0] @ rest[1:4]
        aa, bb, tt = aa - a * a / size, bb - b * b / size, tt - t * t / size
        ab, ay, by = block[1] @ rest[1] - a * b / size, ay - a * t / size, by - b * t / size
        apart = aa * bb - ab * ab
        fit = (ay * ay * bb - 2 * ay * by * ab + by * by * aa) / (apart * tt)
        usable = (size >= 8) & (apart > 1e-12 * aa * bb) & (np.minimum(np.minimum(aa, bb), tt) > 1e-12)
        fits[start : start + BLOCK, start:] = np.triu(np.where(usable, fit, 0), 1)
    return fits


def _fullest_rows(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows with fewest gaps, and no wild value where that can be had. Gaps get the mean."""
    flaws = np.isnan(x).sum(axis=1) + (np.abs(x) > 4).sum(axis=1) + (np.abs(y) > 4)
    rows = flaws <= np.sort(flaws)[: x.shape[1] + 100][-1]
    x, y = np.nan_to_num(_standardised(x[rows])), y[rows]
    return x, y - y.mean()


def _forward_selection(x: np.ndarray, y: np.ndarray, most: int) -> list[int]:
    """Each step takes the column that explains most of what is left."""
    chosen: list[int] = []
    basis, left = np.empty((len(x), 0)), np.einsum("ij,ij->j", x, x)
    for _ in range(most):
        gains = np.where(left > 1e-9 * len(x), (y @ x) ** 2 / left, 0)
        best = int(gains.argmax())
        if not gains[best] > 0:
            break
        direction = x[:, best] - basis @ (x[:, best] @ basis)
        direction /= np.linalg.norm(direction)
        basis = np.column_stack([basis, direction])
        left = left - (direction @ x) ** 2
        y = y - direction * (direction @ y)
        chosen.append(best)
    return chosen


def _largest_coefficients(x: np.ndarray, y: np.ndarray, most: int) -> list[int]:
    """One fit on all columns finds large terms that cancel, of which none tells anything alone."""
    products = x.T @ x
    products[np.diag_indices_from(products)] += 1e-9 * len(x)
    return np.argsort(-np.abs(np.linalg.solve(products, y @ x)), kind="stable")[:most].tolist()


def _share_greater(rows: np.ndarray) -> np.ndarray:
    greater = np.zeros((rows.shape[1], rows.shape[1]), dtype=np.uint8)
    for row in rows:
        greater += row[:, None] > row
    filled = (~np.isnan(rows)).astype(np.float32)
    both = filled.T @ filled
    return np.where(both >= min(len(rows), 4), greater / both, np.nan)
