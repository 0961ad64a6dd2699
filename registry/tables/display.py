"""Rows as a page shows them. What is sealed was taken out before they got here."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from django.utils.html import format_html_join

from registry.core.arrays import as_text
from registry.core.table import EXCLUDED, ID, KEY, REASON, SIDE, Side, has, unreadable_name
from registry.seal import rows
from registry.seal.columns import Marks
from registry.tables.deciding import original_name
from registry.tables.models import TableVersion

MOST_ROWS = 20
MOST_COLUMNS = 30
LONGEST_CELL = 80


@dataclass(frozen=True)
class Cell:
    column: str
    text: str | None
    #: "sealed", "unreadable", or empty for an ordinary cell.
    state: str
    #: What it held before it was corrected.
    original: str | None


@dataclass(frozen=True)
class Row:
    key: int
    id: str | None
    side: str
    excluded: bool
    reason: str | None
    cells: list[Cell]

    def html(self) -> str:
        """Its cells, drawn here because a template loop takes too long over a thousand of them."""
        shown = (
            (cell.state, "sealed" if cell.state == "sealed" else (cell.text or "")[:LONGEST_CELL])
            for cell in self.cells
        )
        return format_html_join("", '<td class="{}">{}</td>', shown)


@dataclass(frozen=True)
class Sheet:
    columns: list[str]
    rows: list[Row]
    total: int


def picked_rows(
    version: TableVersion, keys: np.ndarray, *, at_fault: Sequence[str] = (), most: int = MOST_ROWS
) -> Sheet:
    """The first few of these rows, with the columns at fault in front."""
    roles = version.roles
    others = [name for name in (roles.target, *version.headers) if name not in roles.id]
    columns = list(dict.fromkeys(name for name in (*at_fault, *others) if name in version.types))[:MOST_COLUMNS]
    table = rows.picked(version.experiment, version.file, keys[:most], columns)
    return Sheet(columns, rows_of(version, table, columns), len(keys))


def rows_of(version: TableVersion, table: pa.Table, columns: Sequence[str]) -> list[Row]:
    marks = Marks.of(version.experiment)
    unsealed = [side == Side.DEVELOPMENT for side in table[SIDE].to_pylist()]
    cells = [_cells(table, name, [True] * len(unsealed) if marks.is_open(name) else unsealed) for name in columns]
    books = zip(*(table[name].to_pylist() for name in (KEY, ID, SIDE, EXCLUDED, REASON)), strict=True)
    return [
        Row(key, name, Side(side).name.lower(), excluded, reason, [column[at] for column in cells])
        for at, (key, name, side, excluded, reason) in enumerate(books)
    ]


def _cells(table: pa.Table, name: str, visible: list[bool]) -> list[Cell]:
    values, unreadable, originals = (
        as_text(table[column]).to_pylist() if has(table, column) else [None] * table.num_rows
        for column in (name, unreadable_name(name), original_name(name))
    )
    return [
        Cell(name, value or as_typed, ("unreadable" if as_typed else "") if shown else "sealed", original)
        for value, as_typed, original, shown in zip(values, unreadable, originals, visible, strict=True)
    ]
