"""Delimited text through pyarrow's parser, for the files that it is sure to read correctly.

That parser lets a stray quote swallow later rows, and knows no line numbers. So wherever something is amiss,
this module gives up, and the file is read row by row, which finds the line at fault.
"""

from collections import deque
from collections.abc import Callable, Iterable
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.csv

from registry.core.arrays import from_numpy, missing, whole
from registry.core.reading.cleaning import trimmed
from registry.core.reading.grid import Grid, as_columns, named
from registry.core.reading.layout import Row, extent
from registry.core.reading.records import records
from registry.core.reading.text import MAX_ROW_LENGTH, TextFile

#: A wide table arrives in chunks so short that joining them costs less than handling each.
_SHORTEST_CHUNK = 4096
#: With more cells than this in ragged rows, reading the whole file row by row takes less memory.
_MAX_RAGGED_CELLS = 5_000_000


def read_in_bulk(file: TextFile, delimiter: str, header: Row, first_line: int, width: int) -> Grid | None:
    """The rows from `first_line` on, most of which have `width` cells; or None."""
    if not _is_well_formed(file.blocks(), delimiter):
        return None
    parsed = _Parser(file, delimiter, first_line, width).read(len(header.cells))
    if parsed is None:
        return None
    columns, short = parsed
    if any(column.null_count < len(column) for column in columns[len(header.cells) :]):
        return None
    if all(column.null_count for column in columns):
        filled = ~np.logical_and.reduce([missing(column) for column in columns])
        columns, short = [column.filter(from_numpy(filled)) for column in columns], short[filled]
    return Grid(named(header.cells, columns[: len(header.cells)]), short)


def _is_well_formed(blocks: Iterable[bytes], delimiter: str) -> bool:
    """Whether there is no control byte, and quotes come only in pairs around whole cells or doubled inside them."""
    may_adjoin = np.zeros(256, bool)
    may_adjoin[list(f'{delimiter}\r\n"'.encode())] = True
    inside, before = 0, b"\n\n"
    for block in chain(blocks, [b"\n"]):
        if b"\0" in block or b"\x1a" in block:
            return False
        if b'"' in block or b'"' in before:
            # A block's last byte is judged with the next block, when both its neighbours are known.
            data = np.frombuffer(before + block, np.uint8)
            quotes = np.flatnonzero(data[1:-1] == ord('"'))
            opening, closing = quotes[inside::2], quotes[1 - inside :: 2]
            if not (may_adjoin[data[opening]].all() and may_adjoin[data[2:][closing]].all()):
                return False
            inside = (inside + len(quotes)) % 2
        before = (before + block[-2:])[-2:]
    return not inside


class _Parser:
    def __init__(self, file: TextFile, delimiter: str, first_line: int, width: int) -> None:
        self._file, self._delimiter, self._first_line, self._width = file, delimiter, first_line, width
        self._ragged: dict[int, str] = {}

    def read(self, named_width: int) -> tuple[list[pa.ChunkedArray], np.ndarray] | None:
        """Trimmed columns, and which rows had fewer cells than there are names."""
        if (columns := self._parse(None)) is not None:
            return columns, np.zeros(len(columns[0]), bool)
        # pyarrow would print, not raise, its failure to decode a ragged row.
        deque(self._file.lines(), maxlen=0)
        if (columns := self._parse(self._set_aside)) is None:
            return None
        rows = [next(records([text], self._delimiter)) for text in self._ragged.values()]
        if any(extent(row.cells) > named_width for row in rows):
            return None
        is_ragged = np.zeros(len(columns[0]) + len(rows), bool)
        is_ragged[list(self._ragged)] = True
        places = np.argsort(np.argsort(is_ragged, kind="stable"))
        short = np.append(
            np.zeros(len(columns[0]), bool), np.array([len(row.cells) < named_width for row in rows], bool)
        )
        for place, added in enumerate(as_columns(rows, self._width)):
            columns[place] = pa.chunked_array([*columns[place].chunks, added]).take(from_numpy(places))
        return columns, short[places]

    def _set_aside(self, row: pyarrow.csv.InvalidRow) -> str:
        self._ragged[row.number - self._first_line] = row.text
        return "skip" if len(self._ragged) * self._width <= _MAX_RAGGED_CELLS else "error"

    def _parse(self, on_ragged_row: Callable[[pyarrow.csv.InvalidRow], str] | None) -> list[pa.ChunkedArray] | None:
        reading = pyarrow.csv.ReadOptions(
            skip_rows=self._first_line - 1,
            column_names=[str(place) for place in range(self._width)],
            block_size=MAX_ROW_LENGTH,
            use_threads=on_ragged_row is None,  # Rows are numbered only without threads.
        )
        parsing = pyarrow.csv.ParseOptions(
            delimiter=self._delimiter, newlines_in_values=True, invalid_row_handler=on_ragged_row
        )
        converting = pyarrow.csv.ConvertOptions(
            default_column_type=pa.string(), null_values=[""], strings_can_be_null=True
        )
        try:
            with self._file.utf8() as stream:
                columns = pyarrow.csv.read_csv(stream, reading, parsing, converting).columns
        except pa.ArrowInvalid:
            return None
        for place, column in enumerate(columns):
            chunks = column.chunks if len(column) >= _SHORTEST_CHUNK * column.num_chunks else [whole(column)]
            columns[place] = pa.chunked_array(map(trimmed, chunks), pa.string())
        return columns
