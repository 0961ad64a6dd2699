"""Conversions between Arrow and NumPy.

pyarrow's own (`pa.array`, `pa.scalar`, `to_numpy`, a Python value as a compute argument) import pandas,
which takes longer than auditing a small table. These go through the buffers instead.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

type Column = pa.Array | pa.ChunkedArray

#: From here on, a float no longer holds every whole number.
EXACT_INTEGERS = 2.0**53


def numbers(column: Column) -> np.ndarray:
    """Floats with NaN for missing: booleans as 0 and 1, times as microseconds. May be a read-only view."""
    array = whole(column)
    if pa.types.is_timestamp(array.type):
        array = array.view(pa.int64())
    if array.type in (pa.string(), pa.large_string()) or pa.types.is_dictionary(array.type):
        raise TypeError("A text column has no numbers.")
    values = stored(array.cast(pa.float64(), safe=False), np.float64)
    return np.where(missing(array), np.nan, values) if array.null_count else values


def flags(column: Column) -> np.ndarray:
    """A boolean column, with missing as false."""
    array = whole(column)
    if not len(array):
        return np.zeros(0, bool)
    first_byte, first_bit = divmod(array.offset, 8)
    packed = np.frombuffer(array.buffers()[1], np.uint8, offset=first_byte)
    values = np.unpackbits(packed, count=first_bit + len(array), bitorder="little")[first_bit:].view(bool)
    return values & ~missing(array) if array.null_count else values


def missing(column: Column) -> np.ndarray:
    return flags(column.is_null())


def codes(column: Column) -> tuple[np.ndarray, pa.Array]:
    """Each cell's position among the levels, -1 if missing; and the levels that occur, in no set order."""
    encoded = whole(column if pa.types.is_dictionary(column.type) else column.dictionary_encode())
    positions, levels = stored(encoded.indices.cast(pa.int32()), np.int32), encoded.dictionary
    if encoded.null_count:
        positions = np.where(missing(encoded), np.int32(-1), positions)
    used = np.zeros(len(levels) + 1, bool)
    used[positions] = True
    if used[:-1].all():
        return positions, levels
    # A level left over from rows that were filtered out could be a sealed value.
    renumbered = np.cumsum(used, dtype=np.int32) - 1
    renumbered[-1] = -1
    return renumbered[positions], levels.filter(from_numpy(used[:-1]))


def tally(codes: np.ndarray, size: int = 0) -> np.ndarray:
    """Rows for each code from 0, and for at least `size` codes. Missing rows, coded -1, are left out."""
    return np.bincount(codes + 1, minlength=size + 1)[1:]


def as_text(column: Column) -> pa.Array:
    """Each cell as a person would write it: `1`, `2.5`, `true`, `2025-03-01`, `2025-03-01T09:30:00Z`."""
    array = whole(column)
    if pa.types.is_dictionary(array.type):
        return as_text(array.dictionary).take(array.indices)
    if pa.types.is_timestamp(array.type):
        return _times_as_text(array)
    if pa.types.is_floating(array.type):
        return _floats_as_text(array)
    return array.cast(pa.string())


def from_numpy(values: np.ndarray, missing: np.ndarray | None = None) -> pa.Array:
    """A NumPy array as Arrow, null where `missing` is true. NaN stays NaN."""
    if values.dtype.kind in "OUT":
        array = texts(values.tolist())
        return array if missing is None else blank_out(array, missing)
    data = _bits(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values).view(np.uint8))
    validity = _bits(~missing) if missing is not None and missing.any() else None
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [validity, data])


def texts(values: Sequence[str | None]) -> pa.Array:
    """Python strings as an Arrow array."""
    encoded = [value.encode(errors="replace") if value else b"" for value in values]
    offsets = np.zeros(len(encoded) + 1, np.int32)
    np.cumsum(np.fromiter(map(len, encoded), np.int32, len(encoded)), out=offsets[1:])
    validity = _bits(np.array([value is not None for value in values])) if None in values else None
    return pa.Array.from_buffers(
        pa.string(), len(encoded), [validity, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    )


def scalar(value: str | float | bool) -> pa.Scalar:
    """A Python value as an argument for a compute function."""
    return from_numpy(np.array([value], object if isinstance(value, str) else None))[0]


def blank_out(column: Column, where: np.ndarray) -> pa.Array:
    """The column with these cells missing."""
    array = whole(column)
    return pc.if_else(from_numpy(where), pa.nulls(1, array.type)[0], array) if where.any() else array


def whole(column: Column) -> pa.Array:
    """The column in one piece, copied only if it is in several."""
    if isinstance(column, pa.Array):
        return column
    if not column.num_chunks:
        return pa.nulls(0, column.type)
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def stored(array: pa.Array, dtype: type) -> np.ndarray:
    """A read-only view of a fixed-width array's values, arbitrary where they are missing."""
    values: np.ndarray = np.frombuffer(array.buffers()[1] or b"", dtype, count=array.offset + len(array))
    values.flags.writeable = False
    return values[array.offset :]


def text_bytes(array: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """A string array's UTF-8 bytes, and the offset in them of each cell's start and of the last one's end."""
    if not len(array):
        return np.zeros(0, np.uint8), np.zeros(1, np.int32)
    _, offset_buffer, data = array.buffers()
    offsets = np.frombuffer(offset_buffer, np.int32, count=len(array) + 1, offset=4 * array.offset)
    start, end = int(offsets[0]), int(offsets[-1])
    return np.frombuffer(data or b"", np.uint8, count=end - start, offset=start), offsets - start if start else offsets


def try_cast(column: Column, arrow_type: pa.DataType) -> Column | None:
    """The column as this type, or None if any cell is not one."""
    try:
        column.slice(0, 16).cast(arrow_type)  # A cast that fails on every cell is slow, so try a few first.
        return column.cast(arrow_type)
    except pa.ArrowInvalid:
        return None


def holds(array: pa.Array, *fragments: str) -> bool:
    """Whether any of these may occur in a string array. Far quicker than a search cell by cell."""
    content = text_bytes(array)[0].tobytes()
    return any(fragment.encode() in content for fragment in fragments)


def _bits(values: np.ndarray) -> pa.Buffer:
    return pa.py_buffer(np.packbits(values, bitorder="little"))


def _floats_as_text(array: pa.Array) -> pa.Array:
    values = numbers(array)
    written = array.cast(pa.string())
    # Arrow writes an exponent from eleven digits on, and a sign on negative zero.
    awkward = (
        (values == np.trunc(values)) & (np.abs(values) < EXACT_INTEGERS) & ((np.abs(values) > 1e9) | (values == 0))
    )
    if not awkward.any():
        return written
    integers = from_numpy(values[awkward].astype(np.int64)).cast(pa.string())
    return pc.replace_with_mask(written, from_numpy(awkward), integers)


def _times_as_text(array: pa.Array) -> pa.Array:
    encoded = array.view(pa.int64()).dictionary_encode()
    written = encoded.dictionary.view(pa.timestamp(array.type.unit)).cast(pa.string())
    written = pc.replace_substring_regex(written, r" 00:00:00(\.0+)?$|\.0+$", "")
    return pc.replace_substring_regex(written, r" (.+)", r"T\1Z").take(encoded.indices)
