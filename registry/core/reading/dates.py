"""Dates and times in their usual spellings, one spelling to a column."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from registry.core.arrays import blank_out, flags, from_numpy, missing, numbers, texts, try_cast, whole
from registry.core.table import TIME_TYPE

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:length]: number for number, name in enumerate(_MONTHS.split(), 1) for length in (3, 4, 9)}

_CLOCK = (
    r"(?:(?:t|,? +(?:at )?)(?P<hour>\d\d?)"
    r"(?:[:.]?(?P<minute>\d\d)(?:[:.]?(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?)?"
    r"[ \x{202f}]?(?P<half>[ap]\.?m\.?)? ?(?P<zone>z|utc|gmt|(?:utc|gmt)? ?[-+]\d\d?(?::?\d\d)?)?)?$"
)
_WEEKDAY = r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_NAME = rf"(?P<name>{'|'.join(_MONTH_NUMBERS)})\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"

#: Read day first, and then with the two swapped.
_DAY_AND_MONTH = rf"^(?P<day>\d\d?)[-/.] ?(?P<month>\d\d?)[-/.] ?{_YEAR}{_CLOCK}"
_COMPACT = rf"^(?P<year>(?:1[89]|2[01])\d\d)(?P<month>\d\d)(?P<day>\d\d){_CLOCK}"
_SPELLINGS = (
    rf"^(?P<year>\d{{4}})[-/.] ?(?P<month>\d\d?)[-/.] ?(?P<day>\d\d?)\.?{_CLOCK}",
    _DAY_AND_MONTH,
    rf"{_WEEKDAY}{_DAY}\.?[-/ ]?{_NAME},?[-/ ]?{_YEAR}{_CLOCK}",
    rf"{_WEEKDAY}{_NAME}[-/ ]{_DAY},?[-/ ]{_YEAR}{_CLOCK}",
    rf"^(?P<year>\d{{4}})[-/ ]{_NAME}[-/ ]{_DAY}{_CLOCK}",
    _COMPACT,
    r"^(?P<year>\d{4})[-/](?P<month>\d\d)$",
    r"^(?P<month>\d\d?)[-/](?P<year>\d{4})$",
    rf"^{_NAME},?[-/ ](?P<year>\d{{4}})$",
)
_VERSION_NUMBER = r"^(?:\d\.\d\d?|\d\d\.\d)\.\d\d$"
#: As in POSIX, the two-digit years 69 to 99 are in the twentieth century.
_CENTURY_PIVOT = 69


@dataclass(frozen=True)
class Times:
    #: Null where the cell is missing or does not fit the column's spelling.
    values: pa.Array
    #: Whether day and month could as well be the other way round.
    ambiguous: bool = False


def parse_times(cells: pa.ChunkedArray, weights: np.ndarray | None, day_first: bool | None) -> Times:
    """Read trimmed cells in the spelling that most rows have. `weights` gives the rows that each stands for."""
    for iso_type in (pa.timestamp("us"), TIME_TYPE):
        if (values := try_cast(cells, iso_type)) is not None and not pc.any(pc.starts_with(cells, "0000")).as_py():
            return Times(whole(values).view(TIME_TYPE))
    lowered = pc.ascii_lower(whole(cells))
    spelling = _commonest_spelling(lowered, weights)
    parts = _parts(lowered, spelling)
    values = _instants(parts)
    if spelling != _DAY_AND_MONTH or day_first:
        return Times(values)
    swapped = _instants({**parts, "day": parts["month"], "month": parts["day"]})
    if day_first is False:
        return Times(swapped)
    lead = rows_in(~missing(values), weights) - rows_in(~missing(swapped), weights)
    return Times(values if lead >= 0 else swapped, ambiguous=lead == 0 and not values.equals(swapped))


def look_like_dates(cells: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Whether each cell has the shape of a date, possible or not."""
    shaped = flags(pc.match_substring_regex(cells, "|".join(_SPELLINGS), ignore_case=True))
    return shaped & ~flags(pc.match_substring_regex(cells, _VERSION_NUMBER))


def look_like_compact_dates(cells: pa.ChunkedArray) -> np.ndarray:
    return flags(pc.match_substring_regex(cells, _COMPACT, ignore_case=True))


def rows_in(mask: np.ndarray, weights: np.ndarray | None) -> int:
    return int(np.count_nonzero(mask) if weights is None else weights[mask].sum())


def _commonest_spelling(cells: pa.Array, weights: np.ndarray | None) -> str:
    counts, filled = {}, rows_in(~missing(cells), weights)
    for spelling in _SPELLINGS:
        counts[spelling] = rows_in(flags(pc.match_substring_regex(cells, spelling)), weights)
        if 2 * counts[spelling] > filled:
            break
    return max(counts, key=counts.__getitem__)


def _parts(cells: pa.Array, spelling: str) -> dict[str, np.ndarray]:
    """Every part of each date as a number, NaN where it is not written."""
    found = pc.extract_regex(cells, spelling)
    written = {part.name: column for part, column in zip(found.type, found.flatten(), strict=True)}
    parts = dict.fromkeys(("hour", "minute", "second", "fraction", "half", "zone"), np.full(len(cells), np.nan))
    parts["day"] = np.ones(len(cells))
    for name, column in written.items():
        column = blank_out(column, numbers(pc.binary_length(column)) == 0)
        parts["month" if name == "name" else name] = _READERS.get(name, _digits)(column)
    return parts


def _digits(column: pa.Array) -> np.ndarray:
    return numbers(column.cast(pa.float64()))


def _years(column: pa.Array) -> np.ndarray:
    years = _digits(column)
    return np.where(numbers(pc.binary_length(column)) == 2, years + np.where(years < _CENTURY_PIVOT, 2000, 1900), years)


def _month_numbers(column: pa.Array) -> np.ndarray:
    positions = pc.index_in(column, value_set=texts(list(_MONTH_NUMBERS)))
    return numbers(from_numpy(np.array(list(_MONTH_NUMBERS.values()))).take(positions))


def _microseconds(column: pa.Array) -> np.ndarray:
    return _digits(pc.utf8_rpad(pc.utf8_slice_codeunits(column, 0, 6), 6, "0"))


def _hours_from_half(column: pa.Array) -> np.ndarray:
    return 12 * numbers(pc.starts_with(column, "p"))


def _minutes_ahead(column: pa.Array) -> np.ndarray:
    zones = column.dictionary_encode()
    minutes = np.array([_zone_minutes(zone) for zone in zones.dictionary.to_pylist()], float)
    return numbers(from_numpy(minutes).take(zones.indices))


def _zone_minutes(zone: str) -> float:
    offset = zone.lstrip("zutcgm ").replace(":", "") or "0"
    hours, minutes = divmod(abs(int(offset)), 100) if len(offset) > 3 else (abs(int(offset)), 0)
    if hours > 23 or minutes > 59:
        return np.inf
    return (60 * hours + minutes) * (-1 if offset.startswith("-") else 1)


_READERS = {
    "year": _years,
    "name": _month_numbers,
    "fraction": _microseconds,
    "half": _hours_from_half,
    "zone": _minutes_ahead,
}


def _instants(parts: Mapping[str, np.ndarray]) -> pa.Array:
    given = {name: np.isfinite(values) for name, values in parts.items()}
    part = {name: np.where(given[name], values, 0).astype(np.int64) for name, values in parts.items()}
    days, possible = _days(part["year"], part["month"], part["day"])
    possible &= (part["hour"] <= np.where(given["half"], 12, 23)) & (part["minute"] < 60) & (part["second"] < 60)
    possible &= ~np.isinf(parts["zone"])
    if (possible & given["zone"]).any():
        possible &= given["zone"] | ~given["hour"]
    hours = np.where(given["half"], part["hour"] % 12 + part["half"], part["hour"])
    seconds = ((days * 24 + hours) * 60 + part["minute"] - part["zone"]) * 60 + part["second"]
    return from_numpy(seconds * 1_000_000 + part["fraction"], ~possible).view(TIME_TYPE)


def _days(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Days since 1970, and whether the calendar has each date."""
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    starts = months, months + np.timedelta64(1, "M")
    first, following = (start.astype("datetime64[D]").astype(np.int64) for start in starts)
    return first + day - 1, (year >= 1) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= following - first)
