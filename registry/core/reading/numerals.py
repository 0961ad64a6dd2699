"""Numbers as people write them: with a decimal point or comma, and perhaps with thousands set apart."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from registry.core.arrays import blank_out, flags, numbers, text_bytes

POINT, COMMA = ".", ","

_SPACES = " \u00a0\u202f\u2009'’"
_SIGN = "[-+−]?"
_EXPONENT = "(?:[eE][-+−]?[0-9]+)?"
_PLAIN = r"^[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?$|^[-+]?(?i:inf|infinity)$"
#: `1,234` and `1.234` are a little over one, or over a thousand.
_EITHER_WAY = rf"^{_SIGN}[1-9][0-9]{{0,2}}[.,][0-9]{{3}}$"


def parse_numbers(cells: pa.Array, decimal: str) -> np.ndarray:
    """Each trimmed cell as a float, NaN where it is missing or no number."""
    if decimal == COMMA:
        cells = _swap_marks(cells)
    with suppress(pa.ArrowInvalid):
        cells.slice(0, 16).cast(pa.float64())  # A cast that fails on every cell is slow, so try a few first.
        return numbers(cells.cast(pa.float64()))
    is_plain = flags(pc.match_substring_regex(cells, _PLAIN))
    values = numbers(blank_out(cells, ~is_plain).cast(pa.float64()))
    dressed = pc.match_substring_regex(blank_out(cells, is_plain), _written_with(POINT, COMMA))
    if dressed.true_count:
        bare = pc.replace_substring_regex(cells.filter(dressed), f"[,{_SPACES}]", "")
        values = values.copy()
        values[flags(dressed)] = numbers(pc.replace_substring(bare, "−", "-").cast(pa.float64()))
    return values


def proven_marks(cells: pa.ChunkedArray) -> set[str]:
    """The decimal marks for which some cell is a number that the other mark cannot explain."""
    return {mark for mark in (POINT, COMMA) if any(_proofs(cells, mark))}


def doubtful_marks(cells: pa.ChunkedArray) -> set[str]:
    """The marks in cells that could be read either way."""
    return {
        mark
        for chunk in cells.chunks
        for mark in (POINT, COMMA)
        if _holds(chunk, mark) and pc.match_substring_regex(chunk, _EITHER_WAY.replace("[.,]", f"[{mark}]")).true_count
    }


def _proofs(cells: pa.ChunkedArray, mark: str) -> Iterator[bool]:
    other = COMMA if mark == POINT else POINT
    for chunk in cells.chunks:
        if _holds(chunk, other):
            yield bool(pc.match_substring_regex(chunk, _grouped_twice(mark, other)).true_count)
        if _holds(chunk, mark):
            for part in (chunk.slice(0, 32), chunk):
                fits = flags(pc.match_substring_regex(part, _written_with(mark, other)))
                marked = flags(pc.match_substring(part, mark))
                yield (fits & marked & ~flags(pc.match_substring_regex(part, _EITHER_WAY))).any()


def _written_with(decimal: str, thousands: str) -> str:
    grouped = f"[1-9][0-9]{{0,2}}(?:[{thousands}{_SPACES}][0-9]{{3}})+"
    in_lakhs = f"[1-9][0-9]?(?:[{thousands}][0-9]{{2}})+[{thousands}][0-9]{{3}}"
    return f"^{_SIGN}(?:(?:[0-9]+|{grouped}|{in_lakhs})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+){_EXPONENT}$"


def _grouped_twice(decimal: str, thousands: str) -> str:
    return f"^{_SIGN}[1-9][0-9]{{0,2}}(?:[{thousands}][0-9]{{2,3}})+[{thousands}][0-9]{{3}}(?:[{decimal}][0-9]*)?$"


def _holds(cells: pa.Array, mark: str) -> bool:
    return mark.encode() in text_bytes(cells)[0].tobytes()


def _swap_marks(cells: pa.Array) -> pa.Array:
    data, offsets = text_bytes(cells)
    swapped = data.tobytes().translate(bytes.maketrans(b".,", b",."))
    validity = cells.is_valid().buffers()[1] if cells.null_count else None
    return pa.Array.from_buffers(pa.string(), len(cells), [validity, pa.py_buffer(offsets), pa.py_buffer(swapped)])
