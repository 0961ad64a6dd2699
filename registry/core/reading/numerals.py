"""Numbers as people write them: with a decimal point or comma, and perhaps with thousands set apart."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from registry.core.arrays import blank_out, flags, holds, numbers, scalar, text_bytes, try_cast

POINT, COMMA = ".", ","

_OTHER = {POINT: COMMA, COMMA: POINT}
_SPACES = " \u00a0\u202f\u2009'’"
# Accountants write a negative number in brackets, and some systems put the minus last.
_SIGN, _SIGN_AFTER = "[-+−–(]?", "[-)]?"
_CURRENCIES = "$€£¥₹"
_AMOUNT = (
    rf"^(?P<sign>{_SIGN})(?P<before>(?:[{_CURRENCIES}][{_SPACES}]?)?)(?P<digits>[-−]?[0-9.,{_SPACES}]*[0-9])"
    rf"(?P<after>(?:[{_SPACES}]?[%{_CURRENCIES}]|[{_SPACES}][\pL°][\pL°/²³]{{0,11}})?)(?P<bracket>\)?)$"
)
_EXPONENT = "(?:[eE][-+−]?[0-9]+)?"
_NEGATED = r"^\((.*)\)$|^(.*)-$"
_FULL_WIDTH_LEAD = 0xEF
_PLAIN = r"^[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?$|^[-+]?(?i:inf|infinity)$"
# In these two, @ stands for a mark. `1,234` is a little over one or over a thousand; `1,234,567` is only the latter.
_EITHER_WAY = f"^{_SIGN}[1-9][0-9]{{0,2}}@[0-9]{{3}}{_SIGN_AFTER}$"
_GROUPED_TWICE = f"^{_SIGN}[1-9][0-9]{{0,2}}(?:@[0-9]{{2,3}})+@[0-9]{{3}}{_SIGN_AFTER}$"


def parse_numbers(cells: pa.Array, decimal: str) -> np.ndarray:
    """Each trimmed cell as a float, NaN where it is missing or no number."""
    if decimal == COMMA:
        cells = _swap_marks(cells)
    if (plain := try_cast(cells, pa.float64())) is not None:
        return numbers(plain)
    is_plain = _matches(cells, _PLAIN)
    values = numbers(blank_out(cells, ~is_plain).cast(pa.float64()))
    dressed = pc.match_substring_regex(blank_out(cells, is_plain), _written_with(POINT))
    if dressed.true_count:
        bare = pc.replace_substring_regex(cells.filter(dressed), f"[,{_SPACES}]", "")
        bare = pc.replace_substring_regex(pc.replace_substring_regex(bare, "[−–]", "-"), _NEGATED, r"-\1\2")
        values = values.copy()
        values[flags(dressed)] = numbers(blank_out(bare, ~_matches(bare, _PLAIN)).cast(pa.float64()))
    return values


def with_ascii_digits(cells: pa.Array) -> pa.Array:
    """Full-width digits and marks, as East Asian keyboards type them, in their ordinary form."""
    if not len(data := text_bytes(cells)[0]) or data.max() < _FULL_WIDTH_LEAD:
        return cells
    return pc.if_else(
        pc.match_substring_regex(cells, "^[-+.,0-9－＋．，０-９]+$"), pc.utf8_normalize(cells, "NFKC"), cells
    )


def look_like_amounts(cells: pa.Array) -> np.ndarray:
    return _matches(cells, _AMOUNT)


def split_amounts(cells: pa.ChunkedArray) -> tuple[pa.ChunkedArray, pa.ChunkedArray]:
    """Each cell's number, and the currency, per cent sign or unit beside it. Null for other cells."""
    sign, before, digits, after, bracket = pc.extract_regex(cells, _AMOUNT).flatten()
    nothing = scalar("")
    unit = pc.utf8_trim_whitespace(pc.binary_join_element_wise(before, after, nothing))
    singular = pc.replace_substring_regex(unit, r"(\pL{3})s$", r"\1")
    return pc.binary_join_element_wise(sign, digits, bracket, nothing), singular


def proven_marks(cells: pa.ChunkedArray) -> set[str]:
    """The decimal marks for which some cell is a number that the other mark cannot explain."""
    shown = {mark for mark in _OTHER if any(_shows_decimal(part, mark) for part in _parts_holding(cells, mark))}
    return shown or {_OTHER[mark] for mark in _marks_in(cells, _GROUPED_TWICE)}


def doubtful_marks(cells: pa.ChunkedArray) -> set[str]:
    """The marks in cells that could be read either way."""
    return _marks_in(cells, _EITHER_WAY)


def _marks_in(cells: pa.ChunkedArray, pattern: str) -> set[str]:
    return {
        mark
        for mark in _OTHER
        if any(_matches(part, pattern.replace("@", f"[{mark}]")).any() for part in _parts_holding(cells, mark))
    }


def _shows_decimal(cells: pa.Array, mark: str) -> bool:
    fits = _matches(cells, _written_with(mark))
    if not fits.any():
        return False
    return bool((fits & _matches(cells, f"[{mark}]") & ~_matches(cells, _EITHER_WAY.replace("@", f"[{mark}]"))).any())


def _written_with(decimal: str) -> str:
    thousands = _OTHER[decimal]
    grouped = f"[1-9][0-9]{{0,2}}(?:[{thousands}{_SPACES}][0-9]{{3}})+"
    in_lakhs = f"[1-9][0-9]?(?:[{thousands}][0-9]{{2}})+[{thousands}][0-9]{{3}}"
    return (
        f"^{_SIGN}(?:(?:[0-9]+|{grouped}|{in_lakhs})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+){_EXPONENT}{_SIGN_AFTER}$"
    )


def _parts_holding(cells: pa.ChunkedArray, mark: str) -> Iterator[pa.Array]:
    """The pieces of a column in which this mark occurs, beginning with a few cells, which are usually enough."""
    parts = (*cells.slice(0, 64).chunks, *cells.slice(64).chunks)
    return (part for part in parts if holds(part, mark))


def _matches(cells: pa.Array, pattern: str) -> np.ndarray:
    return flags(pc.match_substring_regex(cells, pattern))


def _swap_marks(cells: pa.Array) -> pa.Array:
    data, offsets = text_bytes(cells)
    swapped = data.tobytes().translate(bytes.maketrans(b".,", b",."))
    validity = cells.is_valid().buffers()[1] if cells.null_count else None
    return pa.Array.from_buffers(pa.string(), len(cells), [validity, pa.py_buffer(offsets), pa.py_buffer(swapped)])
