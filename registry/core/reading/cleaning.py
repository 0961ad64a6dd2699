"""What is taken away from every cell of text before anything is made of it."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from registry.core.arrays import blank_out, flags, missing, text_bytes, texts

MISSING_WORDS = ("NA", "na", "N/A", "n/a", "N/a", "NULL", "null", "Null", "NaN", "nan", "NAN", "NaT", "#N/A", "<NA>")

_MISSING_WORDS = texts(MISSING_WORDS)
_COMBINING = r"[\x{300}-\x{36f}\x{1160}-\x{11ff}\x{3099}\x{309a}]"
_FIRST_COMBINING_LEAD = 0xCC


def trimmed(cells: pa.Array) -> pa.Array:
    """The cells without surrounding white space, null where nothing is left, and with accents in one form."""
    data, offsets = text_bytes(cells)
    # As signed bytes, everything beyond ASCII is below the space too.
    if len(data) and data.view(np.int8).min() <= ord(" "):
        cells = pc.utf8_trim_whitespace(cells)
        if data.max() >= _FIRST_COMBINING_LEAD and pc.match_substring_regex(cells, _COMBINING).true_count:
            cells = pc.utf8_normalize(cells, "NFC")
        _, offsets = text_bytes(cells)
    empty = offsets[1:] == offsets[:-1]
    return blank_out(cells, empty & ~missing(cells) if cells.null_count else empty)


def without_missing_words(cells: pa.Array) -> pa.Array:
    data, _ = text_bytes(cells)
    if not len(data) or data.max() < ord("N"):
        return cells
    return blank_out(cells, flags(pc.is_in(cells, value_set=_MISSING_WORDS)))
