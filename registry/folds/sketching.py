"""Where the parts of a division lie in time and on the map, in few enough numbers to store and to draw."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from registry.core import geometry
from registry.core.arrays import numbers
from registry.core.roles import Roles
from registry.core.splitting import Folds
from registry.core.table import Kind, Side, has, kind_of
from registry.seal.files import shelf

MOST_POINTS = 1200
MOST_FOLDS = 12
#: More folds than there are colours cannot be told apart on a map.
MOST_COLOURS = 8
SIDE_NAMES = {Side.DEVELOPMENT: "Development", Side.TEST: "Final test", Side.UNASSIGNED: "Left out"}

Sketch = dict[str, Any]


def sketch_folds(folds: Folds, table: pa.Table, roles: Roles) -> str:
    """Store the sketch of the first repeat, and return its checksum."""
    assignment = folds.repeats[0]
    parts = {
        (name, use): mask
        for fold, name in enumerate(assignment.names[:MOST_FOLDS])
        for use, mask in zip(("Training", "Validation"), assignment.masks(fold), strict=True)
    }
    train, validation = assignment.masks(0)
    first = {"Training": train, "Validation": validation, "Left out": ~train & ~validation}
    maps = {f"Fold {assignment.names[0]} on the map": first}
    if 1 < len(assignment.names) <= MOST_COLOURS:
        every = {name: assignment.codes == fold for fold, name in enumerate(assignment.names)}
        maps = {"Folds on the map": every} | (maps if assignment.dropped else {})
    return _keep(table, roles, parts, maps)


def sketch_sides(sides: np.ndarray, table: pa.Table, roles: Roles) -> str:
    masks = {name: sides == side for side, name in SIDE_NAMES.items()}
    return _keep(table, roles, {(name, name): mask for name, mask in masks.items()}, {"The sides on the map": masks})


def read_sketch(checksum: str) -> Sketch:
    return json.loads(shelf.read_bytes(checksum))


def _keep(
    table: pa.Table,
    roles: Roles,
    parts: Mapping[tuple[str, str], np.ndarray],
    maps: Mapping[str, Mapping[str, np.ndarray]],
) -> str:
    sketch: Sketch = {}
    if roles.date and _kind(table, roles.date) in (Kind.TIME, Kind.NUMBER):
        spans = list(_spans(numbers(table[roles.date]), parts))
        sketch["time"] = {"name": roles.date, "calendar": _kind(table, roles.date) is Kind.TIME, "spans": spans}
    if roles.coordinates and all(_kind(table, name) is Kind.NUMBER for name in roles.coordinates):
        plane = geometry.coordinates(table, roles)
        located = np.flatnonzero(geometry.located(plane))
        shown = np.random.default_rng(0).choice(located, min(len(located), MOST_POINTS), replace=False)
        sketch["axes"] = roles.coordinates
        sketch["maps"] = {
            title: {name: plane[shown[mask[shown]]].T.tolist() for name, mask in masks.items() if mask[shown].any()}
            for title, masks in maps.items()
        }
    return shelf.keep_bytes(json.dumps(sketch).encode())


def _spans(times: np.ndarray, parts: Mapping[tuple[str, str], np.ndarray]) -> Iterator[list[Any]]:
    for (row, use), mask in parts.items():
        if len(known := times[mask & np.isfinite(times)]):
            yield [row, use, float(known.min()), float(known.max())]


def _kind(table: pa.Table, name: str) -> Kind | None:
    return kind_of(table, name) if has(table, name) else None
