"""Telling a file's format from its first bytes. Stored files are named by checksum, so names say nothing."""

from pathlib import Path
from typing import Protocol

from registry.core.errors import InputError
from registry.core.reading.delimited import DelimitedFile
from registry.core.reading.grid import Grid
from registry.core.reading.settings import Limits, ReadSettings
from registry.core.reading.text import TextFile
lazy from registry.core.reading.parquet import ParquetFile
lazy from registry.core.reading.workbook import WorkbookFile, worksheet_names

_GZIP = b"\x1f\x8b"
_PARQUET = b"PAR1\x15"
_WORKBOOKS = (b"PK\x03\x04", b"PK\x05\x06", b"\xd0\xcf\x11\xe0")


class TableFile(Protocol):
    headers: list[str]

    def grid(self) -> Grid: ...

    def lines(self) -> list[int]: ...


def open_file(path: Path, settings: ReadSettings, limits: Limits | None = None) -> TableFile:
    limits = limits or Limits()
    start = _first_bytes(path, limits)
    # The libraries for these two are imported only when needed, which keeps the commands quick to start.
    if start.startswith(_PARQUET):
        return ParquetFile(path, limits)
    if start.startswith(_WORKBOOKS):
        return WorkbookFile(path, settings, limits)
    return DelimitedFile(TextFile(path, settings.encoding, gzipped=start.startswith(_GZIP)), limits)


def sheet_names(path: Path | str) -> list[str]:
    """A workbook's visible sheets. Other files have none."""
    limits = Limits()
    if not _first_bytes(Path(path), limits).startswith(_WORKBOOKS):
        return []
    return worksheet_names(Path(path), limits)


def _first_bytes(path: Path, limits: Limits) -> bytes:
    try:
        limits.check_size(path.stat().st_size)
        if not path.is_file():
            raise InputError(f"“{path.name}” is a folder or a pipe. Name a file.")
        with path.open("rb") as file:
            return file.read(8)
    except OSError as error:
        raise InputError(f"The file “{path.name}” cannot be opened: {str(error.strerror).lower()}.") from None
