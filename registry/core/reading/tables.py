"""From a file to a table of numbers, text, booleans and times."""

import re
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from registry.core.arrays import as_text, from_numpy, numbers, whole
from registry.core.errors import InputError
from registry.core.reading.columns import ReadColumn, read_column, read_floats, refuse_ambiguity
from registry.core.reading.files import TableFile, open_file
from registry.core.reading.settings import Limits, ReadSettings
from registry.core.roles import Roles, resolve_roles
from registry.core.table import SHORT, Kind, headers, kind_of, unreadable_name

DEFAULTS = ReadSettings()
#: Below this, threads spend longer waiting for each other than they save.
_THREADED_ROWS = 50_000
_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)


def read_headers(path: Path | str, settings: ReadSettings = DEFAULTS) -> list[str]:
    return open_file(Path(path), settings).headers


def read_table(
    path: Path | str,
    settings: ReadSettings = DEFAULTS,
    *,
    text: Collection[str] = (),
    times: Collection[str] = (),
    all_text: bool = False,
    limits: Limits | None = None,
) -> pa.Table:
    """Read a file. `text` columns stay as typed; `times` are times or numbers, however many cells are neither."""
    return _read(open_file(Path(path), settings, limits), settings, text, times, all_text=all_text)


def read_with_roles(path: Path | str, settings: ReadSettings, given: Mapping[str, Any]) -> tuple[pa.Table, Roles]:
    file = open_file(Path(path), settings)
    roles = resolve_roles(file.headers, given)
    return _read(file, settings, roles.text_columns, roles.time_columns), roles


def row_lines(path: Path | str, settings: ReadSettings = DEFAULTS) -> list[int]:
    """The line of the file, or row of the sheet, on which each row of `read_table` begins. Meant for small files."""
    return open_file(Path(path), settings).lines()


def _read(
    file: TableFile, settings: ReadSettings, text: Collection[str], times: Collection[str], *, all_text: bool = False
) -> pa.Table:
    grid = file.grid()
    names = list(grid.columns)
    rows = len(grid.columns[names[0]]) if names else 0
    if not rows:
        raise InputError("The file has a header but no rows.")
    # A date that is also part of an ID is still a date.
    wanted = dict.fromkeys(names if all_text else text, Kind.TEXT) | dict.fromkeys(times, Kind.TIME)

    def convert(name: str) -> ReadColumn:
        # Taking each column out of the grid frees its text as soon as it has been read.
        return _converted(grid.columns.pop(name), wanted.get(name), settings)

    with ThreadPoolExecutor(pa.cpu_count() if rows >= _THREADED_ROWS else 1) as pool:
        columns = dict(zip(names, pool.map(convert, names), strict=True))
    refuse_ambiguity(columns, usual_mark=grid.usual_mark)
    table = {name: column.values for name, column in columns.items()}
    table |= {unreadable_name(name): found.unreadable for name, found in columns.items() if found.unreadable}
    if grid.short is not None and grid.short.any():
        table[SHORT] = from_numpy(grid.short)
    pa.default_memory_pool().release_unused()
    read = pa.table(table)
    _refuse_totals(read)
    return read


def _refuse_totals(table: pa.Table) -> None:
    """A spreadsheet's row of totals would pass for the largest observation."""
    last = table.slice(table.num_rows - 1)
    words = (as_text(last[name])[0].as_py() for name in table.column_names if kind_of(table, name) is Kind.TEXT)
    if not any(_TOTAL.fullmatch(word or "") for word in words):
        return
    amounts = (numbers(table[name]) for name in headers(table) if kind_of(table, name) is Kind.NUMBER)
    if any(values[-1] and np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-3) for values in amounts):
        raise InputError("The last row holds the totals of the rows above it, not an observation. Remove it.")


def _converted(column: pa.ChunkedArray, wanted: Kind | None, settings: ReadSettings) -> ReadColumn:
    if column.type == pa.string():
        return read_column(column, wanted, settings)
    if pa.types.is_floating(column.type):
        values = numbers(column)
        if wanted is None:
            return read_floats(values)
        column = from_numpy(values, np.isnan(values))
    may_be_dates = wanted is Kind.TIME and not pa.types.is_timestamp(column.type)
    if wanted is Kind.TEXT or may_be_dates or pa.types.is_decimal(column.type):
        return read_column(pa.chunked_array([as_text(column)]), wanted, ReadSettings(decimal="."))
    return read_floats(numbers(column)) if pa.types.is_integer(column.type) else ReadColumn(whole(column))
