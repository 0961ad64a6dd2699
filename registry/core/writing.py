"""Tables as files for people and for other programs."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from registry.core.arrays import EXACT_INTEGERS, as_text, numbers, texts
from registry.core.table import headers

#: How a cell begins that a spreadsheet would run. Apostrophes count too, so that the guard can be undone.
FORMULA_START = r"'*[=+\-@\t\r]"
_NEGATIVE_NUMBER = r"-[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?"
_BATCH_ROWS = 65_536


def plain(table: pa.Table) -> pa.Table:
    """The user's own columns, in ordinary types. A dictionary could carry values of rows that were filtered out."""
    return pa.table({name: _plain_column(table[name]) for name in headers(table)})


def write_csv(table: pa.Table, sink: IO[bytes], *, for_people: bool) -> None:
    """Write every column as UTF-8. For people, no cell can run as a formula in a spreadsheet."""
    sink.write(_csv_lines([map(_guard, table.column_names) if for_people else table.column_names]))
    options = pyarrow.csv.WriteOptions(include_header=False)
    for batch in table.to_batches(_BATCH_ROWS):
        columns = [_csv_column(column, for_people) for column in batch.columns]
        buffer = pa.BufferOutputStream()
        pyarrow.csv.write_csv(pa.record_batch(columns, names=table.column_names), buffer, options)
        sink.write(buffer.getvalue().to_pybytes())


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> bytes:
    """A small CSV for people, from Python values."""
    return _csv_lines(map(_guard, row) for row in (header, *rows))


def _csv_lines(rows: Iterable[Iterable[Any]]) -> bytes:
    lines = []
    for row in rows:
        # The writer's own line ending makes it quote cells that hold either of its two characters.
        line = io.StringIO()
        csv.writer(line).writerow(row)
        lines.append(line.getvalue().removesuffix("\r\n") + "\n")
    return "".join(lines).encode()


def _guard(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    runs = isinstance(value, str) and re.match(FORMULA_START, value) and not re.fullmatch(_NEGATIVE_NUMBER, value)
    return f"'{value}" if runs else value


def _plain_column(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_dictionary(column.type):
        return column.cast(column.type.value_type)
    if pa.types.is_floating(column.type):
        values = numbers(column.drop_null())
        if len(values) and ((values == np.trunc(values)) & (np.abs(values) < EXACT_INTEGERS)).all():
            return column.cast(pa.int64())
    return column


def _csv_column(column: pa.Array, for_people: bool) -> pa.Array:
    if pa.types.is_floating(column.type) or pa.types.is_integer(column.type) or pa.types.is_boolean(column.type):
        return column
    cells = as_text(column)
    if not for_people:
        return cells
    runs = pc.match_substring_regex(cells, f"^{FORMULA_START}")
    if not runs.true_count:
        return cells
    return pc.replace_with_mask(cells, runs, texts([_guard(cell) for cell in cells.filter(runs).to_pylist()]))
