"""Parquet files, whatever their column types."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from registry.core.arrays import from_numpy, numbers, texts, whole
from registry.core.errors import InputError
from registry.core.reading.cleaning import trimmed
from registry.core.reading.grid import Grid
from registry.core.reading.layout import column_names
from registry.core.reading.settings import Limits
from registry.core.table import TIME_TYPE

_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


class ParquetFile:
    def __init__(self, path: Path, limits: Limits) -> None:
        self._path, self._limits = path, limits
        with _understood():
            self._metadata = pq.read_metadata(path)
            self._schema = self._metadata.schema.to_arrow_schema()
        limits.check_columns(len(self._schema))
        header = [name.strip() for name in self._schema.names]
        self.headers = list(column_names(header, range(len(header))).values())

    def grid(self) -> Grid:
        self._check_size()
        # As dictionaries, one long text that is repeated on every row stays small until it has been measured.
        text = [field.name for field in self._schema if _is_text(field.type)]
        with _understood(), pq.ParquetFile(self._path, read_dictionary=text) as file:
            table = file.read()
            table.validate(full=True)
            self._limits.check_unpacked(sum(map(_unpacked_size, table.columns)))
            return Grid({name: _simplified(column) for name, column in zip(self.headers, table.columns, strict=True)})

    def lines(self) -> list[int]:
        """As if the file were a CSV, with its header on line 1."""
        return list(range(2, self._metadata.num_rows + 2))

    def _check_size(self) -> None:
        groups = [self._metadata.row_group(number) for number in range(self._metadata.num_row_groups)]
        chunks = [group.column(number) for group in groups for number in range(group.num_columns)]
        self._limits.check_unpacked(sum(chunk.total_uncompressed_size for chunk in chunks))
        self._limits.check_cells(sum(chunk.num_values for chunk in chunks))


@contextmanager
def _understood() -> Iterator[None]:
    try:
        yield
    except pa.ArrowException, OSError, ValueError, OverflowError:
        raise InputError("The Parquet file is truncated or damaged. Write it, or copy it, again.") from None


def _is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view(), pa.binary(), pa.large_binary())


def _unpacked_size(column: pa.ChunkedArray) -> int:
    if not pa.types.is_dictionary(column.type) or not _is_text(column.type.value_type):
        return column.nbytes
    lengths = (pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in column.chunks)
    return sum(length.sum().as_py() or 0 for length in lengths)


def _simplified(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """The column as integers, decimals, floats, booleans, times or trimmed text."""
    return pa.chunked_array([_simplified_chunk(chunk) for chunk in column.chunks or [whole(column)]])


def _simplified_chunk(cells: pa.Array) -> pa.Array:
    kind = cells.type
    if pa.types.is_dictionary(kind):
        return _simplified_chunk(cells.dictionary).take(cells.indices)
    if pa.types.is_integer(kind) or pa.types.is_decimal(kind) or kind in (pa.float64(), pa.bool_()):
        return cells
    if pa.types.is_floating(kind):
        # By way of text, so that a single-precision 0.1 is 0.1 and not 0.10000000149.
        return cells.cast(pa.float32()).cast(pa.string()).cast(pa.float64())
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return cells.cast(pa.timestamp("us", getattr(kind, "tz", None)), safe=False).view(TIME_TYPE)
    if pa.types.is_duration(kind):
        return from_numpy(numbers(cells.view(pa.int64())) / _PER_SECOND[kind.unit])
    return trimmed(_written_out(cells))


def _written_out(cells: pa.Array) -> pa.Array:
    if not isinstance(cells.type, pa.BaseExtensionType):
        try:
            return cells.cast(pa.string())
        except pa.ArrowInvalid, pa.ArrowNotImplementedError:
            pass
    return texts([None if value is None else _value_as_text(value) for value in cells.to_pylist()])


def _value_as_text(value: object) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, default=_value_as_text, ensure_ascii=False)
    return value.hex() if isinstance(value, bytes) else str(value)
