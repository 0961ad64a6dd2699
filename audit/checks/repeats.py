"""Finding rows that agree, by hashing and sorting."""

from collections.abc import Iterable

import numpy as np

from audit.checks.frame import Column, pairs
from audit.checks.summary import tally_sorted
from registry.core.identity import mix


def fingerprints(columns: Iterable[Column], rows: np.ndarray | slice, size: int) -> np.ndarray:
    hashes = np.zeros(size, dtype=np.uint64)
    for column in columns:
        # Adding zero makes -0.0 the same as 0.0.
        words = column.values[rows] + 0.0
        words[column.missing[rows]] = np.inf
        hashes ^= words.view(np.uint64)
        mix(hashes)
    return hashes


def repeated(keys: np.ndarray) -> np.ndarray:
    """The positions of every key that occurs more than once."""
    ordered = np.sort(keys)
    twice = ordered[1:][ordered[1:] == ordered[:-1]]
    if not len(twice):
        return np.empty(0, np.intp)
    twice = tally_sorted(twice).values
    return np.flatnonzero(twice[np.minimum(np.searchsorted(twice, keys), len(twice) - 1)] == keys)


def sorted_with_rows(hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Shortened hashes in order, and the row of each. With rows in the low bits, a sort does an argsort's work."""
    bits = np.uint64(len(hashes).bit_length())
    packed = hashes >> bits << bits | np.arange(len(hashes), dtype=np.uint64)
    packed.sort()
    return packed >> bits, (packed & (np.uint64(1) << bits) - np.uint64(1)).view(np.int64)


def equal_pairs(keys: np.ndarray) -> float:
    return float(pairs(tally_sorted(np.sort(keys)).counts).sum())


def alike(column: Column, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return (column.values[first] == column.values[second]) | (column.missing[first] & column.missing[second])
