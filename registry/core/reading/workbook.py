"""Excel workbooks, read as the rows of text that a person sees in a sheet."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from registry.core.arrays import EXACT_INTEGERS
from registry.core.errors import InputError
from registry.core.reading.archive import check_archive
from registry.core.reading.grid import Grid, filled_rows, gather
from registry.core.reading.layout import HEAD_ROWS, Row, find_header, header_names
from registry.core.reading.numerals import POINT
from registry.core.reading.settings import Limits, ReadSettings


class WorkbookFile:
    def __init__(self, path: Path, settings: ReadSettings, limits: Limits) -> None:
        self._limits, self._decimal = limits, settings.decimal or POINT
        with _opened(path, limits) as book:
            self._sheet = _chosen_sheet(book, settings.sheet)
        head = list(islice(self._rows(), HEAD_ROWS))
        self._header = find_header(head, limits)
        self.headers = header_names(self._header, head)

    def grid(self) -> Grid:
        return gather(self._header, self._rows(), self._limits)

    def lines(self) -> list[int]:
        return [row.line for row in self._rows() if row.line > self._header.line]

    def _rows(self) -> Iterator[Row]:
        rows = self._sheet.iter_rows() if self._sheet.height else ()
        return filled_rows(Row(line, [self._text(cell) for cell in cells]) for line, cells in enumerate(rows, 1))

    def _text(self, cell: object) -> str:
        if isinstance(cell, timedelta):
            cell = cell.total_seconds()
        if not isinstance(cell, float):
            return str(cell)
        if cell.is_integer() and abs(cell) < EXACT_INTEGERS:
            return str(int(cell))
        return repr(cell).replace(POINT, self._decimal)


def worksheet_names(path: Path, limits: Limits) -> list[str]:
    with _opened(path, limits) as book:
        return _visible_sheets(book)


@contextmanager
def _opened(path: Path, limits: Limits) -> Iterator[CalamineWorkbook]:
    try:
        with path.open("rb") as file:
            if file.read(2) == b"PK":
                check_archive(file, limits)
            file.seek(0)
            yield CalamineWorkbook.from_filelike(file)
    except CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError:
        raise InputError("The workbook is truncated, damaged or locked with a password. Save it again.") from None


def _visible_sheets(book: CalamineWorkbook) -> list[str]:
    return [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]


def _chosen_sheet(book: CalamineWorkbook, wanted: str | None) -> CalamineSheet:
    names = _visible_sheets(book)
    listed = ", ".join(f"“{name}”" for name in names)
    if wanted is not None:
        # Excel does not tell sheet names apart by case.
        if found := [name for name in book.sheet_names if name.casefold() == str(wanted).casefold()]:
            return book.get_sheet_by_name(found[0], load_merged_cells=False)
        raise InputError(f"The workbook has no sheet “{wanted}”. It has {listed}.", setting="sheet")
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
    filled = list(islice((sheet for sheet in sheets if sheet.height), 2))
    if len(filled) > 1:
        raise InputError(f"The workbook has several sheets: {listed}. Name the sheet to read.", setting="sheet")
    if not filled:
        raise InputError("The workbook is empty.")
    return filled[0]
