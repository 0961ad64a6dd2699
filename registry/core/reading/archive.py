"""Refusing a workbook that would not fit in memory, before the library sets out to hold it."""

import re
import zipfile
from collections.abc import Iterator
from typing import IO

import numpy as np

from registry.core.errors import InputError
from registry.core.reading.settings import Limits

#: The address of a cell that is not closed at once, and so has content.
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]{1,7})(\d{1,12})["'][^<>]*(?<!/)>""")
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si[\s/>]")
_USE_OF_SHARED_TEXT = re.compile(rb"""\st=["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d{1,12})""")
#: The library holds a sheet as a full rectangle, at this many bytes a cell, with a copy of each cell's text.
_CELL_BYTES = 32
_BLOCK_BYTES = 2**20


def check_archive(file: IO[bytes], limits: Limits) -> None:
    with zipfile.ZipFile(file) as archive:
        limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError("The file is a zip archive, but no Excel workbook. Unpack it, or save it as .xlsx or CSV.")
        text_sizes = _shared_text_sizes(archive)
        for member in archive.infolist():
            _check_sheet(_blocks(archive, member), text_sizes, limits)


def _blocks(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    """A member in pieces that end before a closing tag. Reading fails if the member is larger than it declared."""
    rest = b""
    with archive.open(member) as content:
        while block := content.read(_BLOCK_BYTES):
            block = rest + block
            cut = max(block.rfind(b"</"), len(block) - _BLOCK_BYTES, 0)
            yield block[:cut]
            rest = block[cut:]
    yield rest


def _shared_text_sizes(archive: zipfile.ZipFile) -> np.ndarray:
    """The bytes that each entry of the shared texts takes, and a last zero for entries that are not there."""
    starts, offset = [np.zeros(0, int)], 0
    for member in archive.infolist():
        if member.filename.lower().endswith("sharedstrings.xml"):
            for block in _blocks(archive, member):
                starts.append(np.fromiter((offset + entry.start() for entry in _SHARED_TEXT.finditer(block)), int))
                offset += len(block)
    return np.diff(np.concatenate([*starts, [offset, offset]]))


def _check_sheet(blocks: Iterator[bytes], text_sizes: np.ndarray, limits: Limits) -> None:
    rows = columns = text = 0
    for block in blocks:
        if addresses := _FILLED_CELL.findall(block):
            letters, digits = map(set, zip(*addresses, strict=True))
            rows, columns = max(rows, *map(int, digits)), max(columns, *map(_column_number, letters))
        used = np.fromiter(map(int, _USE_OF_SHARED_TEXT.findall(block)), int)
        text += int(text_sizes.take(used, mode="clip").sum())
        limits.check_columns(columns)
        limits.check_unpacked(rows * columns * _CELL_BYTES + text)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))
