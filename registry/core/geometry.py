"""Where rows are, and which lie near which."""

import numpy as np
import pyarrow as pa
lazy from scipy.spatial import KDTree

from registry.core.arrays import numbers
from registry.core.errors import InputError
from registry.core.roles import Roles
from registry.core.table import Kind, kind_of

#: The Earth's mean radius in metres.
EARTH_RADIUS = 6_371_008.8


def coordinates(table: pa.Table, roles: Roles) -> np.ndarray:
    """East and north of each row as the table gives them, NaN where missing."""
    if not roles.coordinates:
        raise InputError("Distances need coordinates. Name the x and y columns, or lon and lat.", setting="x")
    for name in roles.coordinates:
        if kind_of(table, name) is not Kind.NUMBER and table[name].null_count < len(table):
            raise InputError(f"“{name}” is named as a coordinate, but does not hold numbers.")
    return np.column_stack([numbers(table[name].cast(pa.float64())) for name in roles.coordinates])


def points(table: pa.Table, roles: Roles) -> np.ndarray:
    """One point for each row: (x, y) in the table's unit, or for degrees (x, y, z) in metres on the globe.

    A row that lacks a coordinate, or whose latitude is beyond a pole, has a point that is not `located`.
    """
    plane = coordinates(table, roles)
    return on_globe(plane) if roles.lon else plane


def on_globe(degrees: np.ndarray) -> np.ndarray:
    possible = located(degrees) & (np.abs(degrees[:, 1]) <= 90)
    lon, lat = np.radians(np.where(possible[:, None], degrees, np.nan)).T
    ring = EARTH_RADIUS * np.cos(lat)
    return np.column_stack([ring * np.cos(lon), ring * np.sin(lon), EARTH_RADIUS * np.sin(lat)])


def located(points: np.ndarray) -> np.ndarray:
    return np.isfinite(points[:, 0]) & np.isfinite(points[:, 1])


def within(points: np.ndarray, others: np.ndarray, distance: float) -> np.ndarray:
    """Which points lie at most this far from any of the others; on the globe, in great-circle metres."""
    near = np.zeros(len(points), dtype=bool)
    asked, others = located(points), others[located(others)]
    if not len(others) or not asked.any():
        return near
    reach = _chord(distance) if points.shape[1] == 3 else distance
    tree = KDTree(_without_repeats(others), balanced_tree=False)
    # The tree's bound is exclusive, and it compares squares, which must not underflow.
    found, _ = tree.query(points[asked], distance_upper_bound=reach * (1 + 1e-12) + 1e-100, workers=-1)
    near[asked] = np.isfinite(found)
    return near


def _chord(arc: float) -> float:
    return 2 * EARTH_RADIUS * np.sin(min(arc / (2 * EARTH_RADIUS), np.pi / 2))


def _without_repeats(points: np.ndarray) -> np.ndarray:
    """A tree cannot divide equal points, so a station's thousand readings would be searched one by one."""
    ordered = points[np.argsort(points[:, 0] + np.pi * points[:, 1])]
    return ordered[np.r_[True, (ordered[1:] != ordered[:-1]).any(axis=1)]]
