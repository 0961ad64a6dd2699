"""Numbers that stand for "no reading"."""

import re

import numpy as np

from audit.checks.check import Fault, Faults, Severity, check
from audit.checks.subject import Subject
from audit.checks.summary import Summary, Tally
from audit.checks.wording import named
from registry.core.phrases import counted
from registry.core.table import Kind

#: No measurement is likely to end on one of these: runs of nines, eights or sevens, and the limits of machine types.
PLAIN_CODE = re.compile(
    r"-?(9{2,}[6-9](\.9+)?|99\.9+|8{3,}|7{3,})|-(99|9\.9+|3276[78]|214748364[78])|32767|65535|2147483647|-?[\d.]+e\+[23]\d"
)
#: These are codes only if they also recur.
POSSIBLE_CODE = re.compile(r"-(\d0*|(\d)\2+)|9[789]|88|77|255")
MOST_CODES = 3
#: A code that recurs stands apart when the gap to real values would hold this many of them.
GAP_IN_VALUES = 8


@check(
    "sentinel-value",
    Severity.WARNING,
    title="A code for missing is read as a number",
    sees="A column whose lowest or highest value is shaped like a code, such as -9999, -200 or 999, and is cut off "
    "from the other values by a wide gap.",
    harm="A model takes the code for a measurement. It distorts means, scaling and distances, and hides how much "
    "is missing.",
    repair="Recode the value to blank. If it means something, such as never contacted, give that a column of its own.",
    false_alarm="The value is a real extreme, or an instrument's limit.",
    remedies=("recode", "accept"),
)
def sentinel_value(subject: Subject) -> Faults:
    rows = subject.unsealed
    names = dict.fromkeys([subject.roles.target, *subject.predictors, *(subject.roles.coordinates or ())])
    for column in rows.columns(list(names)):
        if column.kind is Kind.NUMBER and column.summary and (found := _codes(column.summary)):
            coded = rows.positions[np.isin(column.values, found)]
            yield Fault(
                message=f"On {counted(len(coded))}, {named([column.name])} holds what looks like a code for missing, "
                "far from its other values.",
                columns=[column.name],
                rows=coded,
                examples=[column.spell(code) for code in found],
                details={"codes": [column.spell(code) for code in found]},
            )


def _codes(summary: Summary) -> list[float]:
    low, high = _code_shaped(summary.lowest), _code_shaped(summary.highest)
    return [*_apart(summary.lowest, low, summary.highest, high), *_apart(summary.highest, high, summary.lowest, low)]


def _code_shaped(end: Tally) -> int:
    """How many values, from this end inwards, could be codes."""
    for place, (value, count) in enumerate(zip(end.values[:MOST_CODES], end.counts, strict=False)):
        text = f"{value:.12g}"
        if not (PLAIN_CODE.fullmatch(text) or (count > 1 and POSSIBLE_CODE.fullmatch(text))):
            return place
    return min(MOST_CODES, len(end.values))


def _apart(end: Tally, shaped: int, other_end: Tally, other_shaped: int) -> list[float]:
    """The most values at this end that a gap cuts off from at least two others."""
    far = other_end.values[min(other_shaped, len(other_end.values) - 1)]
    for taken in range(min(shaped, len(end.values) - 2), 0, -1):
        code, inner = end.values[taken - 1], end.values[taken:]
        gap, width = abs(code - inner[0]), max(abs(inner[0] - far), abs(inner[0] - inner[1]))
        beyond_range = gap >= (0.5 if PLAIN_CODE.fullmatch(f"{code:.12g}") else 3) * width
        spacing = np.abs(np.diff(inner[:10])).mean()
        if beyond_range or (end.counts[:taken].sum() >= 3 and len(inner) >= 5 and gap >= GAP_IN_VALUES * spacing):
            return end.values[:taken].tolist()
    return []
