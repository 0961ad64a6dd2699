"""Delimited text row by row, with line numbers and every quote accounted for."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from registry.core.errors import InputError
from registry.core.reading.layout import Row
from registry.core.reading.text import MAX_ROW_LENGTH

# The module has one limit for the whole process, and by default it refuses a cell of 128 KiB.
csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_LENGTH))


def records(lines: Iterable[str], delimiter: str, *, checked: bool = True) -> Iterator[Row]:
    """The rows of these lines. If `checked`, a quote that runs on into later rows is refused."""
    consumed: list[str] = []

    def remembered() -> Iterator[str]:
        # One more line, so that a quote left open on the last one runs on too.
        for line in chain(lines, ["\n"]):
            consumed.append(line)
            yield line

    number = 1
    try:
        for cells in csv.reader(remembered(), delimiter=delimiter, skipinitialspace=True):
            if checked and len(consumed) > 1:
                _check_quotes("".join(consumed), delimiter)
            yield Row(number, cells)
            number += len(consumed)
            consumed.clear()
    except csv.Error:
        if checked:
            message = f"A quote in the row on line {number} is never closed. Close it, or remove it."
            raise InputError(message) from None


def _check_quotes(record: str, delimiter: str) -> None:
    cell = rf'(?: *+"(?:[^"]|"")*+" *+| *+(?!")[^{delimiter}\r\n]*+)'
    if not re.fullmatch(rf"{cell}(?:[{delimiter}]{cell})*+[\r\n]*", record):
        raise csv.Error
