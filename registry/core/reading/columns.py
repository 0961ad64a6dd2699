"""Deciding what kind each column of text is, and reading its cells as that kind.

Every decision counts all of a column's cells, so none depends on where in the file a cell lies.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from registry.core.arrays import as_text, codes, from_numpy, missing, numbers, tally, whole
from registry.core.errors import InputError
from registry.core.reading.booleans import parse_booleans
from registry.core.reading.cleaning import without_missing_words
from registry.core.reading.dates import look_like_compact_dates, look_like_dates, parse_times, rows_in
from registry.core.reading.numerals import (
    COMMA,
    POINT,
    doubtful_marks,
    look_like_amounts,
    parse_numbers,
    proven_marks,
    split_amounts,
    with_ascii_digits,
)
from registry.core.reading.settings import ReadSettings
from registry.core.table import TIME_TYPE, Kind

#: A column is of a kind when fewer than one in this many of its filled cells are not.
_STRAY_ONE_IN = 10
_SAMPLE_ROWS = 1024


@dataclass(frozen=True)
class ReadColumn:
    values: pa.Array | pa.ChunkedArray
    #: The text of filled cells that could not be read, if there are any.
    unreadable: pa.Array | None = None
    #: The decimal marks that the column's cells prove, or else those that they leave in doubt.
    proven: set[str] = field(default_factory=set)
    doubtful: set[str] = field(default_factory=set)
    ambiguous_dates: bool = False


@dataclass(frozen=True)
class _Cells:
    """Trimmed cells, or only the distinct ones with the rows that each stands for."""

    text: pa.ChunkedArray
    weights: np.ndarray | None = None

    def rows(self, mask: np.ndarray) -> int:
        return rows_in(mask, self.weights)

    @property
    def filled(self) -> int:
        return len(self.text) - self.text.null_count if self.weights is None else self.rows(~missing(self.text))

    def nearly_all(self, mask: np.ndarray) -> bool:
        filled = self.filled
        return (filled - self.rows(mask)) * _STRAY_ONE_IN < filled

    def few_fail(self, failed: Iterable[np.ndarray], one_in: int = _STRAY_ONE_IN) -> bool:
        """Whether few filled cells are marked in these masks, one to a chunk. Stops as soon as too many are."""
        start, strays, filled = 0, 0, self.filled
        for chunk, mask in zip(self.text.chunks, failed, strict=True):
            span = slice(start, start + len(chunk))
            start = span.stop
            if np.count_nonzero(mask) > chunk.null_count:
                strays += rows_in(mask & ~missing(chunk), None if self.weights is None else self.weights[span])
            if strays * one_in >= filled:
                return False
        return True

    def nearly_all_pass(self, test: Callable[[pa.Array], np.ndarray]) -> bool:
        return self.few_fail(~test(chunk) for chunk in self.text.chunks)

    def read_as(self, values: pa.Array) -> ReadColumn:
        if values.null_count == self.text.null_count:
            return ReadColumn(values)
        unread = missing(values) & ~missing(self.text)
        stray = whole(self.text.filter(from_numpy(unread)))
        return ReadColumn(values, stray.take(from_numpy(np.cumsum(unread) - 1, ~unread)))


def read_column(column: pa.ChunkedArray, wanted: Kind | None, settings: ReadSettings) -> ReadColumn:
    """Read trimmed text, blanks being null, as `wanted` or else as the kind that nearly all its cells are."""
    if not _repeats_often(column):
        return _read_cells(_Cells(column), wanted, settings)
    positions, levels = codes(column)
    weights = tally(positions) if wanted is not Kind.TEXT else None
    found = _read_cells(_Cells(pa.chunked_array([levels]), weights), wanted, settings)
    rows = from_numpy(positions, positions < 0)
    values = whole(found.values)
    if values.type == pa.string():
        encoded = values.dictionary_encode()
        return ReadColumn(pa.DictionaryArray.from_arrays(encoded.indices.take(rows), encoded.dictionary))
    unreadable = None if found.unreadable is None else found.unreadable.take(rows)
    return replace(found, values=values.take(rows), unreadable=unreadable)


def read_floats(values: np.ndarray) -> ReadColumn:
    """NaN is missing. Infinity is unreadable, so that no computation ever meets it."""
    infinite = np.isinf(values)
    unreadable = as_text(from_numpy(values, ~infinite)) if infinite.any() else None
    return ReadColumn(from_numpy(values, ~np.isfinite(values)), unreadable)


def refuse_ambiguity(columns: dict[str, ReadColumn], *, usual_mark: str | None) -> None:
    """Stop at a column that can be read in two ways.

    Other columns, or failing them the file's `usual_mark`, can confirm that a mark is decimal. That it sets
    thousands apart is believed only of the column's own cells or of the user.
    """
    shown: set[str | None] = {mark for column in columns.values() for mark in column.proven}
    shown = shown or {usual_mark}
    for name, column in columns.items():
        if column.ambiguous_dates:
            raise InputError(
                f"The dates in “{name}” can be read with either the day or the month first. "
                "Choose day-first or month-first.",
                setting="day_first",
            )
        if column.doubtful and not (len(shown) == 1 and column.doubtful == shown):
            raise InputError(
                f"In “{name}”, a mark before three digits may be decimal or may set thousands apart. "
                "Set decimal to “.” or “,”.",
                setting="decimal",
            )


def _repeats_often(column: pa.ChunkedArray) -> bool:
    sample = column.slice(0, _SAMPLE_ROWS)
    return 2 * len(sample.unique()) <= len(sample) - sample.null_count or column.null_count == len(column)


def _read_cells(cells: _Cells, wanted: Kind | None, settings: ReadSettings) -> ReadColumn:
    if wanted is Kind.TEXT:
        return ReadColumn(cells.text)
    cells = replace(cells, text=pa.chunked_array(map(without_missing_words, cells.text.chunks), pa.string()))
    if not cells.filled:
        return ReadColumn(pa.nulls(len(cells.text), TIME_TYPE if wanted is Kind.TIME else pa.float64()))
    if wanted is Kind.TIME:
        return _as_time_or_numbers(cells, settings)
    if (booleans := parse_booleans(cells.text)) is not None:
        return ReadColumn(booleans)
    if as_numbers := _as_numbers(cells, settings.decimal, _STRAY_ONE_IN) or _as_amounts(cells, settings.decimal):
        return as_numbers
    if cells.nearly_all_pass(look_like_dates):
        as_times = _as_times(cells, settings)
        if cells.nearly_all(~missing(as_times.values)):
            return as_times
    return ReadColumn(cells.text)


def _as_time_or_numbers(cells: _Cells, settings: ReadSettings) -> ReadColumn:
    as_numbers = _as_numbers(cells, settings.decimal, stray_one_in=2)
    if as_numbers and not cells.nearly_all_pass(look_like_compact_dates):
        return as_numbers
    as_times = _as_times(cells, settings)
    return as_numbers if as_numbers and not cells.nearly_all(~missing(as_times.values)) else as_times


def _as_times(cells: _Cells, settings: ReadSettings) -> ReadColumn:
    times = parse_times(cells.text, cells.weights, settings.day_first)
    return replace(cells.read_as(times.values), ambiguous_dates=times.ambiguous)


def _as_amounts(cells: _Cells, decimal: str | None) -> ReadColumn | None:
    """Numbers that share a currency, a per cent sign or a unit, as a spreadsheet saves cells formatted so."""
    if not cells.nearly_all_pass(look_like_amounts):
        return None
    bare, units = split_amounts(cells.text)
    positions, levels = codes(units)
    commonest = np.bincount(positions + 1, cells.weights)[1:].argmax()
    # A cell with another unit, or with none, is filled but holds no number.
    others = pc.utf8_slice_codeunits(cells.text, 0, 0)
    found = _as_numbers(
        replace(cells, text=pc.if_else(from_numpy(positions == commonest), bare, others)), decimal, _STRAY_ONE_IN
    )
    if not found:
        return None
    values = found.values
    if levels[commonest].as_py() == "%":  # Rounded, since 1.1 / 100 is not quite 0.011.
        values = from_numpy(np.round(numbers(values) / 100, 14), missing(values))
    return replace(cells.read_as(values), proven=found.proven, doubtful=found.doubtful)


def _as_numbers(original: _Cells, decimal: str | None, stray_one_in: int) -> ReadColumn | None:
    cells = replace(original, text=pa.chunked_array(map(with_ascii_digits, original.text.chunks), pa.string()))
    proven = set() if decimal else proven_marks(cells.text)
    doubtful = set() if decimal or proven else doubtful_marks(cells.text)
    marks = [decimal] if decimal else sorted(proven) or [COMMA if doubtful == {COMMA} else POINT]
    readings = [values for mark in marks if (values := _numbers_in(cells, mark, stray_one_in)) is not None]
    if not readings:
        return None
    strays = [cells.rows(np.isnan(values)) for values in readings] if len(readings) > 1 else [0]
    values = readings[np.argmin(strays)]
    tied = len(strays) > 1 and strays[0] == strays[1]
    found = original.read_as(from_numpy(values, ~np.isfinite(values)))
    return replace(found, proven=proven, doubtful=proven if tied else doubtful)


def _numbers_in(cells: _Cells, decimal: str, stray_one_in: int) -> np.ndarray | None:
    """The cells as floats, given up as soon as too many are no numbers."""
    values = np.frombuffer(pa.allocate_buffer(8 * len(cells.text)))

    def unread() -> Iterator[np.ndarray]:
        start = 0
        for chunk in cells.text.chunks:
            part = values[start : start + len(chunk)]
            start += len(chunk)
            part[:] = parse_numbers(chunk, decimal)
            yield np.isnan(part)

    return values if cells.few_fail(unread(), stray_one_in) else None
