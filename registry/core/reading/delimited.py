"""CSV and its relatives."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, takewhile
from statistics import mode

import pyarrow as pa
import pyarrow.compute as pc

from registry.core.arrays import holds
from registry.core.reading.bulk import read_in_bulk
from registry.core.reading.cleaning import trimmed
from registry.core.reading.grid import Grid, filled_rows, gather
from registry.core.reading.layout import HEAD_ROWS, Row, find_header, header_names, header_position
from registry.core.reading.records import records
from registry.core.reading.settings import Limits
from registry.core.reading.text import TextFile
from registry.core.writing import FORMULA_START

#: On a tie the earlier wins, since commas also occur inside numbers and names.
DELIMITERS = ("\t", ";", ",", "|")

_HEAD_LINES = 10_000
_HEAD_LENGTH = 2**18
_FEWEST_HEAD_LINES = 16
_GUARD = f"^'({FORMULA_START})"


class DelimitedFile:
    def __init__(self, file: TextFile, limits: Limits) -> None:
        self._file, self._limits = file, limits
        lines = _first_lines(file)
        heads = {delimiter: _head(lines, delimiter) for delimiter in DELIMITERS}
        self._delimiter = max(heads, key=lambda delimiter: _fit(heads[delimiter], delimiter))
        self._head = list(islice(self._rows(), len(heads[self._delimiter])))
        line, names = find_header(self._head, limits)
        self._header = Row(line, [re.sub(_GUARD, r"\1", name) for name in names])
        self.headers = header_names(self._header, self._head)

    def grid(self) -> Grid:
        self._file.check_size(self._limits)
        grid = self._in_bulk() or gather(self._header, self._rows(), self._limits)
        grid.columns = {name: _unguarded(column) for name, column in grid.columns.items()}
        if self._delimiter == ";":  # The usual separator where the comma is decimal, but not only there.
            grid.usual_mark = None
        return grid

    def lines(self) -> list[int]:
        return [row.line for row in self._rows() if row.line > self._header.line]

    def _rows(self) -> Iterator[Row]:
        return filled_rows(records(self._file.lines(), self._delimiter))

    def _in_bulk(self) -> Grid | None:
        body = [row for row in self._head if row.line > self._header.line]
        if not body:
            return None
        width = max(len(self._header.cells), mode(len(row.cells) for row in body))
        if width > self._limits.max_columns:
            return None
        return read_in_bulk(self._file, self._delimiter, self._header, body[0].line, width)


def _first_lines(file: TextFile) -> list[str]:
    first, length = [], 0
    for line in islice(file.lines(), _HEAD_LINES):
        first.append(line)
        length += len(line)
        if length > _HEAD_LENGTH and len(first) >= _FEWEST_HEAD_LINES:
            break
    return first


def _head(lines: list[str], delimiter: str) -> list[Row]:
    return list(islice(filled_rows(records(lines, delimiter, checked=False)), HEAD_ROWS))


def _fit(head: list[Row], delimiter: str) -> tuple[int, int, bool]:
    """How well a delimiter explains a file: the rows that it splits from the header on, and those split alike."""
    if not any(len(row.cells) > 1 for row in head):
        return 0, 0, delimiter == ","
    widths = Counter(takewhile(lambda width: width > 1, (len(row.cells) for row in head[header_position(head) :])))
    return widths.total(), max(widths.values(), default=0), False


def _unguarded(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Without the apostrophe that keeps a spreadsheet from running a cell."""
    chunks = [
        trimmed(pc.replace_substring_regex(chunk, _GUARD, r"\1")) if holds(chunk, "'") else chunk
        for chunk in column.chunks
    ]
    return pa.chunked_array(chunks, pa.string())
