"""Telling a column that names rows from one that measures them."""

import math
import re

from audit.checks.chance import count_surprise, log_choose, surprise_needed
from audit.checks.frame import Column
from registry.core.table import Kind

FEWEST_VALUES = 10
NEARLY_UNIQUE = 0.9
_NAMED_AS_ID = re.compile(r"(^|[\W_])(?i:id|key|uuid)$|[a-z](ID|Id)$")


def is_identifier(column: Column, tries: int) -> bool:
    return is_label(column) or is_counter(column, tries)


def is_label(column: Column) -> bool:
    return column.is_text and _nearly_unique(column)


def is_counter(column: Column, tries: int) -> bool:
    """Whole numbers that avoid one another. Measurements packed as closely would tie, as birthdays do."""
    summary = column.summary
    if column.kind is not Kind.NUMBER or not summary or summary.step != 1 or not _nearly_unique(column):
        return False
    if _NAMED_AS_ID.search(column.name):
        return True
    size, repeats = summary.filled, summary.filled - summary.distinct
    ends = (*summary.lowest.values, *summary.highest.values)
    stride = math.gcd(int(summary.spacing), *(int(value - ends[0]) for value in ends))
    # Far-off values would widen the range and hide a crowded middle, which the quartiles still show.
    slots = max(min(summary.width, 3 * summary.spread) / stride + 1, summary.distinct)
    if slots > 1e12:
        return False
    if not repeats:
        return size * math.log(slots) - log_choose(slots, size) - math.lgamma(size + 1) > surprise_needed(tries)
    expected = size + slots * math.expm1(-size / slots)
    return repeats < expected / 4 and count_surprise(repeats, expected) > surprise_needed(tries)


def _nearly_unique(column: Column) -> bool:
    return column.distinct >= max(FEWEST_VALUES, NEARLY_UNIQUE * column.filled)
