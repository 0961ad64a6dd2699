"""Reading sources, and stacking their rows."""

from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa

from registry.core.arrays import as_text, from_numpy
from registry.core.errors import InputError
from registry.core.reading import read_headers, read_table
from registry.core.roles import HeaderIndex, Roles
from registry.core.table import KEY, has, headers, kind_of, unreadable_name, with_column
from registry.seal.files import shelf
from registry.seal.whole import vault
from registry.tables.layout import Layout, Part
from registry.tables.models import Source

#: Columns that added rows may come without.
OPTIONAL_ROLES = ("target", "label_time", "fold", "partition", "excluded", "reason", "ignore")


class Reader:
    """Reads each source once, however many steps of one job ask for it."""

    def __init__(self) -> None:
        self._path, self._headers = cache(vault.path), cache(read_headers)
        self._tables: dict[tuple[str, frozenset[str], frozenset[str]], pa.Table] = {}

    def path(self, part: Part) -> Path:
        return self._path(part.sha256)

    def headers(self, part: Part) -> list[str]:
        return self._headers(self.path(part), part.read_settings)

    def read(self, part: Part, *, text: Collection[str] = (), times: Collection[str] = ()) -> pa.Table:
        """`text` and `times` may name columns that the source lacks, or spells in another case."""
        index = HeaderIndex(self.headers(part))
        as_typed, as_times = (frozenset(filter(None, map(index.find, names))) for names in (text, times))
        if (key := (part.source, as_typed, as_times)) not in self._tables:
            self._tables[key] = read_table(self.path(part), part.read_settings, text=as_typed, times=as_times)
        return self._tables[key]

    def already_read(self, source: Source) -> pa.Table:
        return next(table for (name, _, _), table in self._tables.items() if name == str(source.id))

    def rows(self, part: Part, roles: Roles) -> pa.Table:
        return self.read(part, text=roles.text_columns, times=roles.time_columns)

    def stacked(self, layout: Layout) -> pa.Table:
        """The rows of every part, as written, each with its key."""
        first, *added = [_keyed(self.rows(part, layout.roles), part) for part in layout.parts]
        optional = {*layout.roles.columns(*OPTIONAL_ROLES), *layout.label_columns}
        for table in added:
            table = _renamed_like(table, headers(first), optional)
            for name in headers(table):
                first, table = agreeing(first, table, name)
            first = pa.concat_tables([first, table], promote_options="default")
        return first


def keys_of_part(part: Part, count: int) -> np.ndarray:
    if part.keys_file:
        return shelf.read_table(part.keys_file)[KEY].to_numpy()
    return np.arange(part.first_key, part.first_key + count)


def agreeing(table: pa.Table, added: pa.Table, name: str) -> tuple[pa.Table, pa.Table]:
    """Both tables with one type for this column. A column that is all blank takes the other's."""
    ours, theirs = table[name], added[name]
    if ours.type == theirs.type:
        return table, added
    if theirs.null_count == len(theirs):
        return table, with_column(added, name, pa.nulls(len(theirs), ours.type))
    if ours.null_count == len(ours):
        return with_column(table, name, pa.nulls(len(ours), theirs.type)), added
    if kind_of(table, name) == "text":
        return with_column(table, name, as_text(ours)), with_column(added, name, as_text(theirs))
    kinds = f"{kind_of(table, name)} in the table, but {kind_of(added, name)} in this file"
    raise InputError(f"The column “{name}” is of the type {kinds}.")


def _keyed(table: pa.Table, part: Part) -> pa.Table:
    return table.append_column(KEY, from_numpy(keys_of_part(part, table.num_rows)))


def _renamed_like(table: pa.Table, wanted: Sequence[str], optional: Collection[str]) -> pa.Table:
    """Added rows, under the table's own spelling of the headers."""
    index = HeaderIndex(wanted)
    spelling = {name: index.find(name) for name in headers(table)}
    problems = [f"“{name}” is not a column of the table." for name, ours in spelling.items() if not ours]
    problems += [f"“{name}” is missing." for name in wanted if name not in {*spelling.values(), *optional}]
    if problems:
        raise InputError("Added rows need the same columns as the table.", problems=problems)
    companions = {unreadable_name(name): unreadable_name(str(ours)) for name, ours in spelling.items()}
    return table.rename_columns({old: new for old, new in (spelling | companions).items() if has(table, old)})
