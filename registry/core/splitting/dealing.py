"""Shares rows, or whole units of rows, among parts.

Rows and units arrive numbered by their place in a shuffle. Every tie is settled by that number, so
the order of the table never matters.
"""

import numpy as np

from registry.core.identity import mix

#: More units than this are tied into bundles first, so that balancing costs the same on any table.
BUNDLES = 400
SWEEPS = 60
#: Unstratified parts this near their share are left as chance drew them.
NEAR_ENOUGH = 0.02


def shuffled(keys: np.ndarray, seed: int) -> np.ndarray:
    """Each key's place in the order that this seed gives the keys."""
    return _places(np.argsort(mix(keys + mix(np.array([seed + 1], dtype=np.uint64)))))


def deal_rows(places: np.ndarray, strata: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The part of each row, with every stratum shared as exactly as whole rows allow."""
    turn = _places(np.argsort(strata * len(places) + places))
    if (shares == shares[0]).all():
        return turn % len(shares)
    total = len(places)
    held = min(max(round(shares[1] * total), 1), total - 1)
    return (turn + 1) * held // total - turn * held // total


def deal_units(units: np.ndarray, strata: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The part of each row, keeping units whole and coming as near to each stratum's share as swaps can."""
    bundles = _bundle(np.bincount(units), max(BUNDLES, 4 * len(shares)))[units]
    counts = cross_count(bundles, strata)
    sizes = counts.sum(axis=1)
    parts = np.searchsorted(np.cumsum(shares)[:-1], (np.cumsum(sizes) - sizes / 2) / sizes.sum())
    amounts = np.column_stack([sizes, counts[:, counts.any(axis=0)]])
    _balance(parts, amounts / amounts.sum(axis=0), shares, tolerance=0 if strata.any() else NEAR_ENOUGH)
    return spread(parts[bundles], units, np.zeros_like(units), len(shares))


def spread(parts: np.ndarray, units: np.ndarray, classes: np.ndarray, count: int) -> np.ndarray:
    """Move whole units until no part lacks a class that another could spare. Class -1 is unknown.

    With two classes this leaves a one-class part only if fewer units hold a class than there are parts.
    """
    known = classes >= 0
    if not known.any() or cross_count(parts[known], classes[known], count).all():
        return parts
    holdings = _Holdings(parts, units, classes, count)
    for lacking in np.argsort(holdings.holders.sum(axis=0), kind="stable"):
        for part in np.flatnonzero(holdings.holders[:, lacking] == 0):
            holdings.supply(int(part), int(lacking))
    return holdings.part_of[units]


def cross_count(first: np.ndarray, second: np.ndarray, height: int = 0) -> np.ndarray:
    """How many rows have each pair of codes."""
    height, width = max(height, int(first.max()) + 1), int(second.max()) + 1
    return np.bincount(first.astype(np.int64) * width + second, minlength=height * width).reshape(height, width)


class _Holdings:
    """Which units hold which classes, and how many such units each part has."""

    def __init__(self, parts: np.ndarray, units: np.ndarray, classes: np.ndarray, count: int) -> None:
        width, known = int(classes.max()) + 1, classes >= 0
        self.sizes = np.bincount(units)
        self.part_of = np.zeros(len(self.sizes), dtype=np.int64)
        self.part_of[units] = parts
        self.unit, self.held = np.divmod(np.unique(units[known] * width + classes[known]), width)
        self.holders = cross_count(self.part_of[self.unit], self.held, count)

    def supply(self, part: int, lacking: int) -> None:
        """Bring in the smallest unit of this class that can be spared, and send back one of about its size."""
        if self.holders[part, lacking] or self.holders[:, lacking].max() < 2:
            return
        offered = self.unit[(self.held == lacking) & self._spare()[self.unit]]
        if not len(offered):
            return
        incoming = offered[self.sizes[offered].argmin()]
        donor, size = self.part_of[incoming], self.sizes[incoming]
        self._move(incoming, part)
        returnable = np.flatnonzero(self._spare() & (self.part_of == part) & (self.sizes < 2 * size))
        if len(returnable):
            self._move(returnable[np.abs(self.sizes[returnable] - size).argmin()], donor)

    def _spare(self) -> np.ndarray:
        spare = np.ones(len(self.sizes), dtype=bool)
        spare[self.unit[self.holders[self.part_of[self.unit], self.held] == 1]] = False
        return spare

    def _move(self, unit: int, part: int) -> None:
        held = self.held[self.unit == unit]
        self.holders[self.part_of[unit], held] -= 1
        self.holders[part, held] += 1
        self.part_of[unit] = part


def _places(order: np.ndarray) -> np.ndarray:
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return places


def _bundle(sizes: np.ndarray, count: int) -> np.ndarray:
    if len(sizes) <= count:
        return np.arange(len(sizes))
    return (np.cumsum(sizes) - sizes // 2 - 1) * count // sizes.sum()


def _balance(parts: np.ndarray, weights: np.ndarray, shares: np.ndarray, tolerance: float) -> None:
    """Swap bundles between parts, in place, while that lowers the squared distance from the shares."""
    errors = np.stack([weights[parts == part].sum(axis=0) - share for part, share in enumerate(shares)])
    for _ in range(SWEEPS):
        if (np.abs(errors) <= tolerance * shares[:, None]).all():
            return
        swapped = [_best_swap(part, parts, weights, errors) for part in range(len(shares))]
        if not any(swapped):
            return


def _best_swap(part: int, parts: np.ndarray, weights: np.ndarray, errors: np.ndarray) -> bool:
    # Each part also offers an empty bundle, so that a plain move is one of the swaps.
    homes = np.r_[parts, np.arange(len(errors))]
    offers = np.vstack([weights, np.zeros_like(errors)])
    ours, theirs = np.flatnonzero(homes == part), np.flatnonzero(homes != part)
    given, taken, slope = offers[ours], offers[theirs], errors[part] - errors[homes[theirs]]
    change = (given**2).sum(axis=1)[:, None] - given @ (2 * taken + slope).T + (taken * (taken + slope)).sum(axis=1)
    out, back = np.unravel_index(change.round(14).argmin(), change.shape)
    if change[out, back] > -1e-12:
        return False
    other = homes[theirs[back]]
    errors[part] -= given[out] - taken[back]
    errors[other] += given[out] - taken[back]
    homes[ours[out]], homes[theirs[back]] = other, part
    parts[:] = homes[: len(parts)]
    return True
