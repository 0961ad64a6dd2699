"""Phrases that messages share."""

from collections.abc import Sequence

from registry.core.phrases import counted

MOST_NAMED = 6
MOST_EXAMPLES = 5
LONGEST_QUOTE = 80


def rows_that(count: float, singular: str, plural: str, noun: str = "row") -> str:
    """Such as "1 row has" and "2 rows have"."""
    return f"{counted(count, noun)} {singular if count == 1 else plural}"


def named(columns: Sequence[str]) -> str:
    names = [f"“{name}”" for name in columns[:MOST_NAMED]]
    if len(columns) > MOST_NAMED:
        names.append(f"{len(columns) - MOST_NAMED:,} more")
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def clipped(text: str) -> str:
    return text if len(text) <= LONGEST_QUOTE else f"{text[: LONGEST_QUOTE - 1]}…"
