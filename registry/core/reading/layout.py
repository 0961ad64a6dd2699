"""Finding the table in rows of text: where its header is, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple
from unicodedata import normalize

from registry.core.errors import InputError
from registry.core.reading.settings import Limits
from registry.core.roles import USUAL_HEADERS, loosely
from registry.core.table import PREFIX

#: The header is looked for among this many rows.
HEAD_ROWS = 120

_VALUE = re.compile(r"[-+−]?[.,]?\d[\d.,:/\- ]*(?:[eET][-+\d:.]+)?Z?")
_YEAR = re.compile(r"(?:19|20)\d\d")
_COMPARED_ROWS = 12
_LONG_SERIES = 8
_USUAL_NAMES = {name for names in USUAL_HEADERS.values() for name in names}


class Row(NamedTuple):
    #: The line of the file on which the row begins, from 1.
    line: int
    cells: list[str]


def extent(cells: Sequence[str]) -> int:
    """The number of cells up to the last filled one."""
    return next((count for count in range(len(cells), 0, -1) if cells[count - 1].strip()), 0)


def header_position(rows: Sequence[Row]) -> int:
    """Which of these filled rows is the header: the first that spans the table, after any titles."""
    extents = [extent(row.cells) for row in rows]
    width = max(median_low(extents[len(rows) // 2 :]), min(2, max(extents)))
    spanning = (place for place, row in enumerate(rows) if extents[place] >= width and not _is_title(rows, place))
    place = next(spanning, 0)
    # Rows that are all longer than their header must be refused, not read from the second row on.
    follows_names = place and rows[place - 1].line + 1 == rows[place].line and 2 * extents[place - 1] > width
    return place - 1 if follows_names and extents[place - 1] > 1 and not _names_values(rows, place) else place


def find_header(rows: Sequence[Row], limits: Limits) -> Row:
    """The header among a file's first filled rows, its cells trimmed and ending at the last name."""
    if not rows:
        raise InputError("The file is empty, or begins with nothing but blank rows.")
    place = header_position(rows)
    line, cells = rows[place]
    limits.check_columns(extent(cells))
    if _is_data(rows, place):
        raise InputError(f"The file has no header: line {line} holds values. Add a row of column names above it.")
    if _is_second_header(rows, place + 1):
        raise InputError(
            f"The header on line {line} seems to go on in line {rows[place + 1].line}, which has units or names "
            "above the numbers. Keep one row of column names."
        )
    return Row(line, [normalize("NFC", " ".join(cell.strip().splitlines())) for cell in cells[: extent(cells)]])


def column_names(header: Sequence[str], filled: Iterable[int], where: str = "") -> dict[int, str]:
    """Names by position. An unnamed column is kept, under a made-up name, only if it is among the `filled`."""
    kept = set(filled)
    names = {place: name or f"column_{place + 1}" for place, name in enumerate(header) if name or place in kept}
    for name, count in Counter(names.values()).items():
        if count > 1:
            raise InputError(f"The header “{name}” is repeated{where}. Give each column a name of its own.")
        if name.startswith(PREFIX):
            raise InputError(f"The header “{name}” begins with “{PREFIX}”, which Foldlock keeps for itself. Rename it.")
    return names


def header_names(header: Row, rows: Sequence[Row]) -> list[str]:
    """The names of the columns, judging the unnamed ones by these rows."""
    body = [row.cells for row in rows if row.line > header.line]
    filled = [place for place, name in enumerate(header.cells) if not name and any(_column(body, place))]
    return list(column_names(header.cells, filled, f" on line {header.line}").values())


def _is_title(rows: Sequence[Row], place: int) -> bool:
    """Whether a row that is as wide as the table still only introduces it."""
    line, cells = rows[place]
    if place + 1 == len(rows):
        return False
    filled = sum(bool(cell.strip()) for cell in cells)
    set_apart = rows[place + 1].line > line + 1 or 2 * filled <= extent(cells) or _is_data(rows, place)
    below = rows[place + 1].cells
    if cells[0].startswith("#") or (set_apart and extent(below) >= extent(cells)):
        return (cells[0].startswith("# ") and below[0].startswith("# ")) or _names_values(rows, place + 1, every=True)
    return False


def _value_columns(rows: Sequence[Row], place: int) -> list[int]:
    """The columns that hold mostly numbers or dates below this row."""
    body = [row.cells for row in rows[place + 1 :][-_COMPARED_ROWS:]]
    columns = ([cell for cell in _column(body, column) if cell] for column in range(len(rows[place].cells)))
    return [column for column, cells in enumerate(columns) if 2 * sum(map(_is_value, cells)) > len(cells)]


def _names_values(rows: Sequence[Row], place: int, *, every: bool = False) -> bool:
    """Whether the row has words above some, or every one, of the columns of values."""
    above = [rows[place].cells[column].strip() for column in _value_columns(rows, place)]
    worded = [_is_name(cell) for cell in above]
    return bool(worded) and (all(worded) and len(set(above)) == len(above) if every else any(worded))


def _is_data(rows: Sequence[Row], place: int) -> bool:
    cells = [cell.strip() for cell in rows[place].cells]
    above = [cells[column] for column in _value_columns(rows, place)]
    if any(map(_is_name, above)) or not _USUAL_NAMES.isdisjoint(map(loosely, cells)):
        return False
    if values := [cell for cell in above or cells if _is_value(cell)]:
        return not _is_series(list(filter(_is_value, cells))) and bool(above or len(values) == extent(cells))
    others = [row.cells for row in rows[place + 1 :] if row.cells != rows[place].cells]
    return sum(bool(cell) and cell in _column(others, column) for column, cell in enumerate(cells)) > 1


def _is_second_header(rows: Sequence[Row], place: int) -> bool:
    """Whether a row has no value at all, and words above several columns that otherwise hold nothing but values."""
    if place + 1 >= len(rows) or any(_is_value(cell.strip()) for cell in rows[place].cells):
        return False
    below = [row.cells for row in rows[place + 1 :]]
    worded = [column for column in _value_columns(rows, place) if _is_name(rows[place].cells[column].strip())]
    return sum(not any(map(_is_name, _column(below, column))) for column in worded) > 1


def _is_series(values: Sequence[str]) -> bool:
    """Whether these are how a wide table names its columns: years, a count from zero, or a long rising scale."""
    rising = all(
        (len(first), first) < (len(second), second)
        for first, second in pairwise(value.split(".")[0] for value in values)
    )
    if not rising or len(values) < 2:
        return False
    counted = list(values) == [str(count) for count in range(len(values))]
    return counted or all(map(_YEAR.fullmatch, values)) or len(values) >= _LONG_SERIES


def _is_name(cell: str) -> bool:
    return bool(cell) and not _is_value(cell) and cell.casefold() not in ("na", "n/a", "nan", "null")


def _is_value(cell: str) -> bool:
    return _VALUE.fullmatch(cell) is not None


def _column(rows: Iterable[Sequence[str]], place: int) -> list[str]:
    return [cells[place].strip() for cells in rows if place < len(cells)]
