"""Square blocks made from coordinates."""

import math

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from registry.core.arrays import from_numpy, scalar, stored
from registry.core.errors import InputError
from registry.core.geometry import EARTH_RADIUS

METRES_PER_DEGREE = EARTH_RADIUS * math.pi / 180
MAX_HALVINGS = 20


def block_names(plane: np.ndarray, size: float, *, degrees: bool) -> pa.DictionaryArray:
    """The name of each position's block, such as `E3N-2`, counted from the coordinates' origin."""
    blocks = from_numpy(_cells(plane, size, degrees)).dictionary_encode()
    east, north = np.divmod(stored(blocks.dictionary, np.int64) + 2**31, 2**32)
    east_text, north_text = (from_numpy(index).cast(pa.string()) for index in (east, north - 2**31))
    names = pc.binary_join_element_wise(scalar("E"), east_text, scalar("N"), north_text, scalar(""))
    return pa.DictionaryArray.from_arrays(blocks.indices, names)


def fitting_size(plane: np.ndarray, folds: int, *, degrees: bool, each: int = 2) -> float:
    """A round size, at most a third of the extent, and no smaller than it takes to give every fold `each` blocks."""
    extent = np.ptp(plane, axis=0).max() * (METRES_PER_DEGREE if degrees else 1)
    if not extent:
        raise InputError("Every row is at the same position, so no blocks can be made. Choose another strategy.")
    best, most = extent, 0
    for halvings in range(MAX_HALVINGS):
        size = float(f"{extent / 3 / 2**halvings:.1g}")
        if np.abs(plane).max() * (METRES_PER_DEGREE if degrees else 1) / size >= 2**30:
            break
        if (count := len(pc.unique(from_numpy(_cells(plane, size, degrees))))) > most:
            best, most = size, count
        if most >= each * folds:
            break
    return float(best)


def gathered(plane: np.ndarray, units: np.ndarray, size: float, *, degrees: bool) -> np.ndarray:
    """The positions, with each unit that fits in a block moved to its centre.

    A plot that lies across an edge would otherwise tie two blocks together, and a row of such plots all of them.
    """
    low, high = np.full((2, units.max() + 1), np.inf), np.full((2, units.max() + 1), -np.inf)
    for axis in (0, 1):
        np.minimum.at(low[axis], units, plane[:, axis])
        np.maximum.at(high[axis], units, plane[:, axis])
    fits = (high - low).max(axis=0) * (METRES_PER_DEGREE if degrees else 1) <= size
    return np.where(fits[units, None], ((low + high) / 2).T[units], plane)


def _cells(plane: np.ndarray, size: float, degrees: bool) -> np.ndarray:
    east, north = plane.T
    if degrees:
        step = size / METRES_PER_DEGREE
        north = np.floor(north / step)
        # Meridians close in towards the poles, so each band of latitude has its own whole number of blocks.
        around = np.maximum(np.round(360 / step * np.cos(np.radians(np.clip((north + 0.5) * step, -90, 90)))), 1)
        east = np.floor(((east + 180) % 360 - 180) / 360 * around)
    else:
        east, north = np.floor(east / size), np.floor(north / size)
    if max(np.abs(east).max(), np.abs(north).max()) >= 2**31:
        raise InputError("That block size is too small for these coordinates. Give a larger one.", setting="block_size")
    return east.astype(np.int64) * 2**32 + north.astype(np.int64)
