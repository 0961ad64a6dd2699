"""Every departure of a table of live inputs from the development rows of a feature set."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from predictors.matching import Suggester
from predictors.serving import numeric
from registry.core.arrays import as_text, codes, missing, numbers
from registry.core.phrases import counted
from registry.core.roles import HeaderIndex
from registry.core.table import Kind, has, headers, kind_of, unreadable_name

#: A feature set's column: its `column` name, `unit`, `minimum` and `maximum`.
Expected = Mapping[str, Any]

_SHOWN = 5
_HOLDS = {Kind.NUMBER: "numbers", Kind.TEXT: "text", Kind.BOOLEAN: "true or false", Kind.TIME: "times"}


class Change(StrEnum):
    MISSING_COLUMN = "missing-column"
    NAME = "name"
    ORDER = "order"
    EXTRA_COLUMN = "extra-column"
    TYPE = "type"
    NEW_CATEGORY = "new-category"
    MISSING_CODE = "missing-code"
    MISSING_VALUES = "missing-values"
    UNIT = "unit"
    RANGE = "range"
    SHIFT = "shift"


class Departure(NamedTuple):
    kind: Change
    #: Empty where it is about the table as a whole.
    column: str
    message: str


def departures(development: pa.Table, live: pa.Table, expected: Sequence[Expected]) -> list[Departure]:
    index = HeaderIndex(headers(live))
    arrivals = {wanted["column"]: index.find(wanted["column"]) for wanted in expected}
    found = list(_names(arrivals, headers(live)))
    for wanted in expected:
        if arrival := arrivals[name := wanted["column"]]:
            found += [Departure(kind, name, said) for kind, said in _column(development, live, arrival, wanted)]
    return found


def _names(arrivals: Mapping[str, str | None], live: Sequence[str]) -> Iterator[Departure]:
    present = list(filter(None, arrivals.values()))
    wanted = set(present)
    suggest = Suggester(extra := [name for name in live if name not in wanted])
    for name, arrival in arrivals.items():
        if not arrival:
            hint = f" It may have arrived as “{guess}”." if (guess := suggest(name)) else ""
            yield Departure(Change.MISSING_COLUMN, name, f"The file has no such column.{hint}")
        elif arrival != name:
            yield Departure(Change.NAME, name, f"It is spelled “{arrival}”.")
    order = zip(present, (name for name in live if name in wanted), strict=True)
    if swap := next(((due, came) for due, came in order if due != came), None):
        message = (
            f"“{swap[1]}” stands where “{swap[0]}” is due. A model that takes columns by position will mix them up."
        )
        yield Departure(Change.ORDER, "", message)
    if extra:
        yield Departure(Change.EXTRA_COLUMN, "", f"Not in the feature set, so not compared: {_listed(extra)}.")


def _column(development: pa.Table, live: pa.Table, arrival: str, wanted: Expected) -> Iterator[tuple[Change, str]]:
    known, came = development[wanted["column"]], live[arrival]
    kind, live_kind = kind_of(development, wanted["column"]), kind_of(live, arrival)
    unreadable = _levels(live[unreadable_name(arrival)]) if has(live, unreadable_name(arrival)) else Counter()
    yield from _blanks(known, came, unreadable.total())
    if unreadable:
        yield (
            Change.TYPE,
            f"{counted(unreadable.total())} cannot be read as {_HOLDS[live_kind]}: {_listed(list(unreadable))}.",
        )
    if missing(came).all() or missing(known).all():
        return
    if live_kind != kind:
        examples = _listed([level for level, _ in _levels(came).most_common(_SHOWN)])
        yield Change.TYPE, f"It arrives as {_HOLDS[live_kind]}, not {_HOLDS[kind]}: {examples}."
    elif kind is Kind.NUMBER:
        yield from _numbers(np.sort(numbers(known.drop_null())), np.sort(numbers(came.drop_null())), wanted)
    elif kind is not Kind.TIME:
        yield from _categories(_levels(known), _levels(came))


def _blanks(known: pa.ChunkedArray, came: pa.ChunkedArray, unreadable: int) -> Iterator[tuple[Change, str]]:
    blank = came.null_count - unreadable
    before, now = known.null_count / len(known), blank / len(came)
    pooled = (known.null_count + blank) / (len(known) + len(came))
    by_chance = 4 * math.sqrt(pooled * (1 - pooled) * (1 / len(known) + 1 / len(came)))
    if (blank and not before) or abs(now - before) > max(0.05, by_chance):
        said = f"It is blank in {counted(blank)} ({now:.0%}), against {before:.0%} in development."
        yield Change.MISSING_VALUES, said


def _numbers(known: np.ndarray, live: np.ndarray, wanted: Expected) -> Iterator[tuple[Change, str]]:
    for code in numeric.missing_codes(known, live):
        yield Change.MISSING_CODE, f"{code:.10g} in {counted((live == code).sum())} looks like a code for “missing”."
        live = live[live != code]
    if not len(live):
        return
    unit = f" {wanted['unit']}" if wanted["unit"] else ""
    medians = f"The median is {np.median(live):.4g}, against {np.median(known):.4g}{unit} in development."
    if change := numeric.unit_change(known, live):
        yield Change.UNIT, f"{_converted(*change)} {medians}"
        return
    lowest, highest = (wanted[end] if wanted[end] is not None else np.nan for end in ("minimum", "maximum"))
    if outside := int(((live < lowest) | (live > highest)).sum()):
        yield Change.RANGE, f"It is outside its declared valid range in {counted(outside)}."
    if numeric.has_shifted(known, live):
        yield Change.SHIFT, f"Its distribution has moved by more than chance explains. {medians}"


def _converted(conversion: numeric.Conversion, count: int) -> str:
    factor = conversion.factor
    size = f"{factor:,.6g} times too large" if factor > 1 else f"{1 / factor:,.6g} times too small"
    how = "on another scale" if conversion.offset else f"about {size}"
    return f"The unit seems to have changed: in {counted(count)} it is {how}, as when {conversion.example}."


def _categories(known: Counter[str], live: Counter[str]) -> Iterator[tuple[Change, str]]:
    new = Counter({level: count for level, count in live.items() if level not in known})
    if new:
        names = _listed([level for level, _ in new.most_common()])
        yield Change.NEW_CATEGORY, f"Values that development never saw, in {counted(new.total())}: {names}."
    if not (familiar := live - new):
        return
    known_rows, live_rows = known.total(), familiar.total()
    moves = {level: familiar[level] / live_rows - count / known_rows for level, count in known.items()}
    level = max(moves, key=lambda level: abs(moves[level]))
    if abs(moves[level]) > max(numeric.LEAST_DISTANCE, numeric.chance_distance(known_rows, live_rows)):
        shares = f"{live[level] / live.total():.0%} of rows, against {known[level] / known_rows:.0%} in development"
        yield Change.SHIFT, f"“{level[:60]}” makes up {shares}."


def _levels(column: pa.ChunkedArray) -> Counter[str]:
    positions, levels = codes(column)
    counts = np.bincount(positions[positions >= 0], minlength=len(levels))
    return Counter(dict(sorted(zip(as_text(levels).to_pylist(), counts.tolist(), strict=True))))


def _listed(names: Sequence[str]) -> str:
    shown = ", ".join(f"“{name[:60]}”" for name in names[:_SHOWN])
    return f"{shown} and {len(names) - _SHOWN:,} more" if len(names) > _SHOWN else shown
