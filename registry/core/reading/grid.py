"""Rows of text, gathered into columns with none lost or shifted."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa

from registry.core.arrays import from_numpy, texts
from registry.core.errors import InputError
from registry.core.reading.cleaning import trimmed
from registry.core.reading.layout import Row, column_names, extent
from registry.core.reading.numerals import POINT
from registry.core.reading.settings import Limits

_BATCH_CELLS = 500_000


@dataclass
class Grid:
    """A file's columns before their kinds are decided. Text is trimmed, and null where blank."""

    columns: dict[str, pa.ChunkedArray]
    #: Which rows had fewer cells than the header.
    short: np.ndarray | None = None
    #: The decimal mark to assume when no cell shows one, if this kind of file has a usual one.
    usual_mark: str | None = POINT


def filled_rows(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if any(map(str.strip, row.cells)))


def gather(header: Row, rows: Iterable[Row], limits: Limits) -> Grid:
    """The grid of the filled rows below the header."""
    width = len(header.cells)
    body = (row for row in rows if row.line > header.line)
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    short: list[bool] = []
    padding = 0
    while batch := list(islice(body, _BATCH_CELLS // width + 1)):
        short += [len(row.cells) < width for row in batch]
        padding += sum(width - len(row.cells) for row in batch if len(row.cells) < width)
        limits.check_cells(padding)
        for column, chunk in zip(chunks, as_columns(batch, width), strict=True):
            column.append(chunk)
    columns = [pa.chunked_array(column, pa.string()) for column in chunks]
    return Grid(named(header.cells, columns), np.array(short, bool))


def as_columns(rows: Iterable[Row], width: int) -> list[pa.Array]:
    cells = trimmed(texts([cell for row in rows for cell in _fitted(row, width)]))
    return [cells.take(from_numpy(np.arange(place, len(cells), width))) for place in range(width)]


def named(header: Sequence[str], columns: Sequence[pa.ChunkedArray]) -> dict[str, pa.ChunkedArray]:
    filled = [place for place, column in enumerate(columns) if column.null_count < len(column)]
    return {name: columns[place] for place, name in column_names(header, filled).items()}


def _fitted(row: Row, width: int) -> list[str]:
    if len(row.cells) == width:
        return row.cells
    if extent(row.cells) > width:
        raise InputError(
            f"On line {row.line} there is a filled cell beyond the last header. "
            "Give its column a name, or put quotes around a cell that holds the separator."
        )
    return row.cells[:width] + [""] * (width - len(row.cells))
