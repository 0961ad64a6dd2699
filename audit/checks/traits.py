"""Columns that describe a whole protected unit, such as a patient's age."""

import numpy as np

from audit.checks.frame import Column
from audit.checks.outline import straddling
from audit.checks.subject import Subject


def independent_rows(subject: Subject, column: Column) -> np.ndarray | None:
    """If the column never varies within a protected unit, the labelled row with the median target in each.

    On all rows, such a column would seem to tell the target merely by telling the unit.
    """
    for units in subject.labelled.columns(subject.protected):
        if units.distinct < units.filled and not straddling(units.codes, column.codes).any():
            order = np.lexsort((subject.target.values, units.codes))[len(units) - units.filled :]
            counts = units.counts[units.counts > 0]
            return order[counts.cumsum() - (counts + 1) // 2]
    return None
