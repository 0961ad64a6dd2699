"""Targets that are worked out from other columns."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, Self

import numpy as np
import pyarrow as pa

from registry.core.arrays import from_numpy, missing, numbers, stored, whole
from registry.core.errors import InputError
from registry.core.roles import HeaderIndex
from registry.core.table import Kind, headers, kind_of

DURATION, COMPARISON = "duration", "comparison"
#: Microseconds in each unit of a duration.
UNITS = {
    "seconds": 10**6,
    "minutes": 60 * 10**6,
    "hours": 3600 * 10**6,
    "days": 86_400 * 10**6,
    "weeks": 604_800 * 10**6,
}
OPERATORS = {">": "more than", ">=": "at least", "<": "less than", "<=": "at most"}
_COMPARE = {">": np.greater, ">=": np.greater_equal, "<": np.less, "<=": np.less_equal}


@dataclass(frozen=True, kw_only=True)
class Derivation:
    """A duration from `start` to `end`; or a comparison of that, or of `column`, with `against` or `threshold`."""

    kind: str
    start: str | None = None
    end: str | None = None
    unit: str = "hours"
    column: str | None = None
    operator: str | None = None
    #: A column that is known in advance. Against a duration, it is in the same unit.
    against: str | None = None
    threshold: float | None = None

    def __post_init__(self) -> None:
        _need(self.kind in (DURATION, COMPARISON), "A derivation is a duration or a comparison.", "kind")
        _need(self.unit in list(UNITS), f"The unit is one of {', '.join(UNITS)}.", "unit")
        if self.kind == DURATION or not self.column:
            _need(self.start and self.end, "A duration needs a start column and an end column.", "end")
            _need(self.start != self.end, "A duration starts and ends in different columns.", "end")
        if self.kind == COMPARISON:
            self._check_comparison()

    def _check_comparison(self) -> None:
        _need(not (self.column and (self.start or self.end)), "Compare a column or a duration, not both.", "column")
        _need(self.operator in list(OPERATORS), f"The operator is one of {' '.join(OPERATORS)}.", "operator")
        _need(bool(self.against) == (self.threshold is None), "Compare with either a column or a number.", "against")
        finite = isinstance(self.threshold, int | float) and math.isfinite(self.threshold)
        _need(self.against or finite, "The threshold must be a number.", "threshold")

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        names = [field.name for field in fields(cls)]
        _need(stored.keys() <= set(names), f"A derivation has only the fields {', '.join(names)}.", "kind")
        given = {name: value for name, value in stored.items() if value not in (None, "")}
        return cls(**{"kind": "", **given})

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}

    @property
    def measures_duration(self) -> bool:
        return self.kind == DURATION or not self.column

    @property
    def outcome_columns(self) -> list[str]:
        """The columns that give the label away. A start, like what is compared against, is known in advance."""
        return [str(self.end if self.measures_duration else self.column)]

    @property
    def columns(self) -> list[str]:
        """Every column that the derivation reads."""
        measured = (self.start, self.end) if self.measures_duration else (self.column,)
        return [name for name in (*measured, self.against if self.kind == COMPARISON else None) if name]

    def sentence(self) -> str:
        duration = f"the time from “{self.start}” to “{self.end}” in {self.unit}"
        if self.kind == DURATION:
            return f"The target is {duration}. It is unknown if either time is missing."
        measured = duration if self.measures_duration else f"“{self.column}”"
        bound = f"“{self.against}”" if self.against else f"{self.threshold:.15g}"
        when_equal = "true" if str(self.operator).endswith("=") else "false"
        return (
            f"The target is true when {measured} is {OPERATORS[str(self.operator)]} {bound}; "
            f"equal counts as {when_equal}. It is unknown if a value is missing."
        )


def derive(table: pa.Table, derivation: Derivation) -> pa.Array:
    """The target of each row: a number or a boolean, and null wherever something it rests on is unknown."""
    if derivation.kind == DURATION:
        return _without_nan(durations(table, derivation))
    measured, bound = (
        _durations_and_bound(table, derivation) if derivation.measures_duration else _two_sides(table, derivation)
    )
    return from_numpy(_COMPARE[str(derivation.operator)](measured, bound), np.isnan(measured) | np.isnan(bound))


def durations(table: pa.Table, derivation: Derivation) -> np.ndarray:
    """From start to end in the derivation's unit: NaN where unknown, negative where the end comes first."""
    return _microseconds(table, derivation) / UNITS[derivation.unit]


def _microseconds(table: pa.Table, derivation: Derivation) -> np.ndarray:
    start, end = (_column(table, getattr(derivation, side), side, Kind.TIME) for side in ("start", "end"))
    return np.where(missing(start) | missing(end), np.nan, stored(end, np.int64) - stored(start, np.int64))


def _durations_and_bound(table: pa.Table, derivation: Derivation) -> tuple[np.ndarray, np.ndarray]:
    """Both in whole microseconds, where 1.1 hours equals 66 minutes exactly."""
    return _microseconds(table, derivation), np.rint(_bound(table, derivation, Kind.NUMBER) * UNITS[derivation.unit])


def _two_sides(table: pa.Table, derivation: Derivation) -> tuple[np.ndarray, np.ndarray]:
    names = [name for name in map(HeaderIndex(headers(table)).find, derivation.columns) if name]
    kind = Kind.TIME if derivation.against and any(kind_of(table, name) is Kind.TIME for name in names) else Kind.NUMBER
    return numbers(_column(table, derivation.column, "column", kind)), _bound(table, derivation, kind)


def _bound(table: pa.Table, derivation: Derivation, kind: Kind) -> np.ndarray:
    if derivation.against:
        return numbers(_column(table, derivation.against, "against", kind))
    return np.full(table.num_rows, derivation.threshold, float)


def _column(table: pa.Table, name: str | None, setting: str, kind: Kind) -> pa.Array:
    found = HeaderIndex(headers(table)).require(str(name), setting)
    column = whole(table[found])
    if column.null_count == len(column):  # Nothing shows what kind a blank column is.
        return pa.nulls(len(column), pa.int64())
    _need(
        kind_of(table, found) is kind,
        f"“{found}” must hold a {kind} in each filled cell to derive the target.",
        setting,
    )
    return column


def _without_nan(values: np.ndarray) -> pa.Array:
    return from_numpy(values, np.isnan(values))


def _need(condition: object, message: str, setting: str) -> None:
    if not condition:
        raise InputError(message, setting=setting)
