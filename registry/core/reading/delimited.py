"""CSV and its relatives, plain or gzipped.

A regular file goes through pyarrow's parser. That parser drops or refuses ragged rows, lets an open quote swallow
later ones and knows no line numbers, so any file that it cannot vouch for is read row by row instead.
"""

import codecs
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from registry.core.arrays import from_numpy, missing, text_bytes
from registry.core.errors import InputError
from registry.core.reading.columns import trimmed
from registry.core.reading.grid import Grid, filled_rows, gather, named
from registry.core.reading.layout import HEAD_ROWS, Row, find_header, header_names, header_position
from registry.core.reading.records import MAX_ROW_LENGTH, bounded_lines, records
from registry.core.reading.settings import Limits, ReadSettings
from registry.core.writing import FORMULA_START

#: On a tie the earlier wins, since commas also occur inside numbers and names.
DELIMITERS = ("\t", ";", ",", "|")

_HEAD_LINES = 10_000
_HEAD_LENGTH = 2**19
_BLOCK_BYTES = 2**20
_GUARD = f"^'({FORMULA_START})"
_DAMAGED = "The gzip file is truncated or damaged. Compress it, or copy it, again."


class DelimitedFile:
    def __init__(self, path: Path, settings: ReadSettings, limits: Limits, *, gzipped: bool = False) -> None:
        self._path, self._encoding, self._limits, self._gzipped = path, settings.encoding, limits, gzipped
        lines = self._first_lines()
        heads = {delimiter: _head(lines, delimiter) for delimiter in DELIMITERS}
        self._delimiter = max(heads, key=lambda delimiter: _fit(heads[delimiter], delimiter))
        self._head = heads[self._delimiter]
        if any("\n" in cell or "\r" in cell for row in self._head for cell in row.cells):
            self._head = list(islice(self._rows(), len(self._head)))
        line, names = find_header(self._head, limits)
        self._header = Row(line, [re.sub(_GUARD, r"\1", name) for name in names])
        self.headers = list(header_names(self._header, self._head).values())

    def grid(self) -> Grid:
        # A quote left open on an unfinished last line puts no line break in any cell to give itself away.
        quotes_closed = self._last_line().count(b'"') % 2 == 0
        grid = (quotes_closed and self._regular_grid()) or gather(self._header, self._rows(), self._limits)
        grid.columns = {name: _unguarded(column) for name, column in grid.columns.items()}
        if self._delimiter == ";":  # The usual separator where the comma is decimal, but not only there.
            grid.usual_mark = None
        return grid

    def lines(self) -> list[int]:
        return [row.line for row in self._rows() if row.line > self._header.line]

    def _bytes(self) -> pa.NativeFile:
        return pa.input_stream(self._path, compression="gzip" if self._gzipped else None)

    @contextmanager
    def _lines(self) -> Iterator[Iterator[str]]:
        try:
            with io.TextIOWrapper(io.BufferedReader(self._bytes()), self._encoding, newline="") as text:
                yield bounded_lines(text)
        except UnicodeError:
            raise InputError(
                f"The file is not text in the encoding {self._encoding}. Name its encoding: files from Windows are "
                "often cp1252 or utf-16. If it is a binary file, use CSV, Parquet or an Excel workbook instead.",
                setting="encoding",
            ) from None
        except OSError:
            raise InputError(_DAMAGED if self._gzipped else "The file could not be read.") from None

    def _first_lines(self) -> list[str]:
        first, length = [], 0
        with self._lines() as lines:
            for line in islice(lines, _HEAD_LINES):
                first.append(line)
                length += len(line)
                if length > _HEAD_LENGTH and len(first) > 8:
                    break
        return first

    def _rows(self) -> Iterator[Row]:
        with self._lines() as lines:
            yield from filled_rows(records(lines, self._delimiter))

    def _last_line(self) -> bytes:
        """What follows the last line break. A gzip file is measured on the way, as its declared size may be false."""
        size, before, last = 0, b"", b""
        try:
            with self._bytes() as stream:
                if not self._gzipped:
                    stream.seek(max(0, stream.size() - _BLOCK_BYTES))
                while block := stream.read(_BLOCK_BYTES):
                    self._limits.check_unpacked(size := size + len(block))
                    before, last = last, block
        except OSError:
            raise InputError(_DAMAGED) from None
        return (before + last).rpartition(b"\n")[2].rpartition(b"\r")[2]

    def _regular_grid(self) -> Grid | None:
        body = [row for row in self._head if row.line > self._header.line]
        width = len(self._header.cells)
        if not body or not width <= len(body[0].cells) <= self._limits.max_columns:
            return None
        try:
            columns = self._parse(skip_lines=body[0].line - 1, width=len(body[0].cells))
        except (pa.ArrowInvalid, UnicodeError):
            return None
        if any(_needs_checking(chunk) for column in columns for chunk in column.chunks):
            return None
        for place, column in enumerate(columns):
            columns[place] = pa.chunked_array(map(trimmed, column.chunks), pa.string())
        if any(column.null_count < len(column) for column in columns[width:]):
            return None
        return Grid(named(self._header.cells, _without_empty_rows(columns[:width])))

    def _parse(self, *, skip_lines: int, width: int) -> list[pa.ChunkedArray]:
        reading = pyarrow.csv.ReadOptions(
            skip_rows=skip_lines,
            column_names=[str(place) for place in range(width)],
            encoding=codecs.lookup(self._encoding).name.replace("utf-8-sig", "utf-8"),
            block_size=MAX_ROW_LENGTH,
        )
        parsing = pyarrow.csv.ParseOptions(delimiter=self._delimiter, newlines_in_values=True)
        converting = pyarrow.csv.ConvertOptions(
            default_column_type=pa.string(), null_values=[""], strings_can_be_null=True
        )
        with self._bytes() as stream:
            return pyarrow.csv.read_csv(stream, reading, parsing, converting).columns


def _head(lines: list[str], delimiter: str) -> list[Row]:
    return list(islice(filled_rows(records(lines, delimiter, checked=False)), HEAD_ROWS))


def _fit(head: list[Row], delimiter: str) -> tuple[int, int, bool]:
    """How well a delimiter explains a file: the rows that it splits from the header on, and those split alike."""
    if not any(len(row.cells) > 1 for row in head):
        return 0, 0, delimiter == ","
    widths = Counter(len(row.cells) for row in head[header_position(head) :] if len(row.cells) > 1)
    return widths.total(), max(widths.values(), default=0), False


def _needs_checking(cells: pa.Array) -> bool:
    """Whether a cell holds a line break or a control byte, or opens a quote after padding."""
    data = text_bytes(cells)[0]
    if not len(data) or data.min() > ord(" "):
        return False
    content = data.tobytes()
    if any(byte in content for byte in b"\n\r\0\x1a"):
        return True
    return b' "' in content and pc.match_substring_regex(cells, '^ +"').true_count > 0


def _without_empty_rows(columns: list[pa.ChunkedArray]) -> list[pa.ChunkedArray]:
    if not all(column.null_count for column in columns):
        return columns
    empty = np.logical_and.reduce([missing(column) for column in columns])
    return [column.filter(from_numpy(~empty)) for column in columns] if empty.any() else columns


def _unguarded(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Without the apostrophe that keeps a spreadsheet from running a cell."""
    chunks = [
        trimmed(pc.replace_substring_regex(chunk, _GUARD, r"\1")) if b"'" in text_bytes(chunk)[0].tobytes() else chunk
        for chunk in column.chunks
    ]
    return pa.chunked_array(chunks, pa.string())
