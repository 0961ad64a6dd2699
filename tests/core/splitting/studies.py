"""Small tables to divide."""

import numpy as np
import pyarrow as pa

from registry.core.modelling import as_modelling_table
from registry.core.roles import Roles
from registry.core.table import ID, TIME_TYPE

DAY = 86_400_000_000
ROLES = Roles(id=("id",), target="target", site="site", group="plot", date="date", x="x", y="y", fold="given")


def table_of(roles, **columns):
    return as_modelling_table(pa.table(columns), roles)


def days(offsets):
    """Midnights, counted from Monday 1 January 2024."""
    return pa.array([None if day is None else int((19_723 + day) * DAY) for day in offsets], TIME_TYPE)


def survey(rows=240, seed=0, **replaced):
    """Plots of uneven size within twelve sites, visited over 120 days, with a binary target."""
    rng = np.random.default_rng(seed)
    plot = rng.permutation(np.r_[np.arange(48), rng.integers(0, 48, rows - 48)])
    site = plot % 12
    columns = {
        "id": [f"obs-{number}" for number in range(rows)],
        "target": (rng.random(rows) < 0.35).astype(float),
        "site": [f"site {number}" for number in site],
        "plot": [f"plot {number}" for number in plot],
        "date": days(rng.integers(0, 120, rows)),
        "x": site % 4 * 100.0 + 50 + plot // 12,
        "y": site // 4 * 100.0 + 50,
        "given": [f"fold {number % 3}" for number in site],
    }
    return table_of(ROLES, **columns | replaced)


def events_at_stations():
    roles = Roles(target="target", group="event", site="station")
    event, station = np.divmod(np.arange(200), 10)
    return table_of(roles, target=np.sin(np.arange(200)), event=event.astype(str), station=station.astype(str)), roles


def values(table, column, positions):
    return set(table[column].take(positions).to_pylist())


def by_id(folds, table):
    """Every outer and inner split, in terms that do not depend on the order of the rows."""
    every = [(outer, split) for outer in folds.splits() for split in (outer, *folds.inner_splits(outer.name))]
    return [(o.name, s.name, values(table, ID, s.train), values(table, ID, s.validation)) for o, s in every]
