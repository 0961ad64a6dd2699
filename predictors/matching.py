"""Suggesting the table column that a predictor's name may refer to."""

import difflib
from collections.abc import Sequence

from registry.core.roles import loosely

_LEAST_LIKENESS = 0.8


class Suggester:
    """Offers the likeliest of some columns. A person confirms it: a wrong match would vouch for the wrong column."""

    def __init__(self, headers: Sequence[str]) -> None:
        self._headers = {loosely(header): header for header in headers}
        self._by_word: dict[str, list[str]] = {}
        for header in self._headers:
            for word in set(header.split("_")):
                self._by_word.setdefault(word[:4], []).append(header)

    def __call__(self, name: str) -> str:
        wanted = loosely(name)
        words = set(wanted.split("_"))
        # Comparing only with columns that share its rarest word keeps a large register quick.
        sharing = min(filter(None, (self._by_word.get(word[:4]) for word in sorted(words))), key=len, default=[])[:20]
        nested = [header for header in sharing if words <= set(header.split("_")) or words >= set(header.split("_"))]
        close = difflib.get_close_matches(wanted, nested or sharing, 1, 0 if nested else _LEAST_LIKENESS)
        return self._headers[close[0]] if close else ""
