"""Values that people type into forms, read as the file reader would, and written into tables.

An error here depends only on what was typed and on the column's kind, so it tells nothing about a sealed cell.
"""

from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from registry.core.arrays import as_text, blank_out, flags, from_numpy, numbers, texts, whole
from registry.core.errors import InputError
from registry.core.reading.booleans import TRUTH
from registry.core.reading.cleaning import MISSING_WORDS, trimmed
from registry.core.reading.dates import parse_times
from registry.core.reading.numerals import COMMA, POINT, doubtful_marks, parse_numbers, proven_marks
from registry.core.table import Kind, has, kind_of, unreadable_name, with_column
from registry.core.times import as_datetime

_EXAMPLES = {
    Kind.NUMBER: "a number, such as 12.5",
    Kind.BOOLEAN: "true or false",
    Kind.TIME: "a date or time, such as 2025-03-31 or 2025-03-31T09:30:00Z",
}


def parse_cell(text: str, kind: Kind) -> str | float | bool | datetime | None:
    """The value that this text has in a column of this kind. None if it is blank."""
    cell = _cell(text, kind)
    if kind is Kind.TIME and not cell.null_count:
        return as_datetime(cell.view(pa.int64())[0].as_py())
    return None if cell.null_count else cell[0].as_py()


def as_number(text: str) -> float:
    """The text as Python reads a float, or NaN."""
    try:
        return float(text)
    except ValueError:
        return np.nan


def parse_instant(text: str, kind: Kind | None = None) -> float:
    """A point in time on the scale of `arrays.numbers`, for a time column of this kind or of either."""
    for candidate in [kind] if kind else [Kind.NUMBER, Kind.TIME]:
        if (cell := _read(text.strip(), candidate)) is not None and not cell.null_count:
            return float(numbers(cell)[0])
    raise InputError(f"“{text}” is not {_EXAMPLES[kind or Kind.TIME]}.")


def set_cells(table: pa.Table, column: str, rows: np.ndarray, text: str) -> pa.Table:
    """The table with the typed value in these rows, given as a mask or as positions. Blank text sets missing."""
    mask = np.zeros(table.num_rows, bool)
    mask[rows if len(rows) else []] = True
    kind = kind_of(table, column)
    old = as_text(table[column]) if kind is Kind.TEXT else whole(table[column])
    old = old.cast(pa.float64(), safe=False) if kind is Kind.NUMBER else old
    table = with_column(table, column, pc.if_else(from_numpy(mask), _cell(text, kind).cast(old.type)[0], old))
    if not has(table, companion := unreadable_name(column)):
        return table
    left = blank_out(as_text(table[companion]), mask)
    return with_column(table, companion, left) if left.null_count < len(left) else table.drop_columns(companion)


def matching(table: pa.Table, column: str, text: str) -> np.ndarray:
    """The rows that hold this value, or this very text where it could not be read. Blank text finds blank cells."""
    kind, companion = kind_of(table, column), unreadable_name(column)
    unreadable = as_text(table[companion]) if has(table, companion) else pa.nulls(table.num_rows, pa.string())
    cell = _read(text.strip(), kind)
    if cell is None:
        return flags(pc.is_in(unreadable, value_set=texts([text.strip()])))
    if cell.null_count:
        return flags(table[column].is_null()) & flags(unreadable.is_null())
    values = as_text(table[column]) if kind is Kind.TEXT else table[column]
    return flags(pc.equal(values, cell[0])) | flags(pc.is_in(unreadable, value_set=texts([text.strip()])))


def _cell(text: str, kind: Kind) -> pa.Array:
    cell = _read(text.strip(), kind)
    if cell is None:
        raise InputError(f"“{text}” is not {_EXAMPLES[kind]}.")
    return cell


def _read(text: str, kind: Kind) -> pa.Array | None:
    """The text as an array of one value, or None if it is no value of this kind or could be two."""
    cells = pa.chunked_array([trimmed(texts([text]))])
    if cells.null_count or (kind is not Kind.TEXT and text in MISSING_WORDS):
        return pa.nulls(1)
    if kind is Kind.TEXT:
        return whole(cells)
    if kind is Kind.BOOLEAN:
        return from_numpy(np.array([TRUTH[text.lower()]])) if text.lower() in TRUTH else None
    if kind is Kind.TIME:
        times = parse_times(cells, None, day_first=None)
        return None if times.ambiguous or times.values.null_count else times.values
    values = parse_numbers(whole(cells), COMMA if proven_marks(cells) == {COMMA} else POINT)
    return from_numpy(values) if np.isfinite(values[0]) and COMMA not in doubtful_marks(cells) else None
