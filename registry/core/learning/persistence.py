"""Looking up the last value that was known some time before."""

import numpy as np
import pyarrow as pa

from registry.core import arrays
from registry.core.claims import Task
from registry.core.roles import Roles
from registry.core.scoring import Target
from registry.core.scoring.target import distinct_text
from registry.core.table import Kind, kind_of
from registry.core.times import MICROSECONDS_PER_DAY


def last_known(history: pa.Table, asked: pa.Table, roles: Roles, target: Target, horizon: float) -> np.ndarray:
    """For each asked row, the target of its group's latest row in `history` that it could have known; else NaN.

    That row is dated before the asked one, by the horizon at least, and its label had arrived by the asked date.
    """
    truth, dates = target.encode(history[roles.target]), arrays.numbers(history[roles.date])
    known_from = _known_from(history, roles, dates, horizon)
    usable = np.isfinite(truth + known_from) & (target.task == Task.REGRESSION or truth < len(target.classes))
    groups, asked_groups = np.split(_groups(history, asked, roles), [len(history)])
    asked_dates = arrays.numbers(asked[roles.date])

    # Rows are numbered by group and date, so a running maximum over events in time order is the latest known row.
    rows = np.flatnonzero(usable)[np.lexsort((dates[usable], groups[usable]))]
    numbers = np.r_[np.arange(len(rows)), np.full(len(asked), -1)]
    order = np.lexsort((numbers < 0, np.r_[known_from[rows], asked_dates], np.r_[groups[rows], asked_groups]))
    latest = np.empty_like(numbers)
    latest[order] = np.maximum.accumulate(numbers[order])
    found = latest[len(rows) :]
    in_group = np.r_[groups[rows], -2][found] == asked_groups
    return np.where(in_group & np.isfinite(asked_dates), np.r_[truth[rows], np.nan][found], np.nan)


def _known_from(history: pa.Table, roles: Roles, dates: np.ndarray, horizon: float) -> np.ndarray:
    lead = horizon * (MICROSECONDS_PER_DAY if kind_of(history, str(roles.date)) is Kind.TIME else 1)
    # The margin keeps 0.1 + 0.2 from falling after 0.3.
    earliest = np.maximum(dates + lead * (1 - 1e-9), np.nextafter(dates, np.inf))
    return np.maximum(earliest, arrays.numbers(history[roles.label_time])) if roles.label_time else earliest


def _groups(history: pa.Table, asked: pa.Table, roles: Roles) -> np.ndarray:
    if not (column := roles.group or roles.site):
        return np.zeros(len(history) + len(asked), dtype=np.intp)
    both = pa.concat_tables([pa.table({"group": arrays.as_text(table[column])}) for table in (history, asked)])
    return distinct_text(both["group"])[0]
