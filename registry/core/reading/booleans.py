"""The spellings of true and false."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from registry.core.arrays import codes, from_numpy

TRUTH = {
    **dict.fromkeys(("true", "yes", "t", "y", "1"), True),
    **dict.fromkeys(("false", "no", "f", "n", "0"), False),
}
_OPPOSITE_LETTERS = ({"t", "f"}, {"y", "n"})


def parse_booleans(cells: pa.ChunkedArray) -> pa.Array | None:
    """The cells as booleans, if every filled one is true or false and some say so in words."""
    if not _spell_booleans(cells.slice(0, 64)):
        return None
    positions, levels = codes(cells)
    if not _spell_booleans(levels):
        return None
    words = pc.ascii_lower(levels).to_pylist()
    # A letter without its opposite is more likely a code, such as F for female.
    if all(len(word) == 1 for word in words) and not any(set(words) == pair for pair in _OPPOSITE_LETTERS):
        return None
    return from_numpy(np.array([*(TRUTH[word] for word in words), False])[positions], positions < 0)


def _spell_booleans(cells: pa.Array | pa.ChunkedArray) -> bool:
    return pc.all(pc.match_substring_regex(cells, f"^({'|'.join(TRUTH)})$", ignore_case=True), min_count=0).as_py()
