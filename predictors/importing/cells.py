"""From the text of one cell to the value of one field."""

import math
import re
from collections.abc import Mapping
from typing import Any

from predictors.importing import spellings
from predictors.vocabulary import AVAILABLE, GATE_FIELDS, Outcome, Role, Status

_CHOICES: dict[str, Mapping[str, Any]] = {
    "role": spellings.ROLES,
    "eligibility_status": spellings.STATUSES,
    **dict.fromkeys((AVAILABLE, "later_overwritten", "lag_of_target"), spellings.ANSWERS),
    **dict.fromkeys(GATE_FIELDS.values(), spellings.OUTCOMES),
}
_NUMBERS = ("minimum", "maximum", "largest_gap")
_BLANKS: dict[str, Any] = {
    "eligibility_status": Status.PROPOSED.value,
    "lag_of_target": False,
    **dict.fromkeys((AVAILABLE, "later_overwritten", *_NUMBERS)),
    **dict.fromkeys(GATE_FIELDS.values(), Outcome.NOT_ASSESSED.value),
}
_NO_NUMBER = ("", "na", "n a", "none", "null")


class UnknownSpellingError(Exception):
    """A cell holds none of the answers that its field takes."""


def blank(field: str) -> Any:
    return _BLANKS.get(field, "")


def value_of(field: str, text: str) -> Any:
    """Raises `UnknownSpellingError`, or `ValueError` for a number that cannot be read."""
    if not text:
        return blank(field)
    if field in _NUMBERS:
        return None if spellings.words(text) in _NO_NUMBER else _number(text)
    if field not in _CHOICES:
        return text
    if field == "role" and spellings.suspects_leakage(text):
        return Role.LEAKAGE.value
    # Dropping punctuation would turn a doubt (“yes?”) or a code (“-1”) into an answer.
    if re.search(r"\?|^[-!~]", text) or spellings.words(text) not in _CHOICES[field]:
        raise UnknownSpellingError
    return _CHOICES[field][spellings.words(text)]


def _number(text: str) -> float:
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
        raise ValueError("could mean two numbers. Write it without a comma")
    try:
        number = float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError("is not a number")
    return number
