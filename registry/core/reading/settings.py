"""What a user can say about a file, and what an operator allows of one."""

import io
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Self

from registry.core.errors import InputError

#: What a cell takes in memory at the least, for files that say how many cells they hold before they are unpacked.
_CELL_BYTES = 8


@dataclass(frozen=True)
class ReadSettings:
    """Answers to what a file leaves open. `None` lets the file's own cells decide."""

    encoding: str = "utf-8"
    day_first: bool | None = None
    decimal: str | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError("The decimal setting is either “.” or “,”.", setting="decimal")
        if not isinstance(self.day_first, bool | None):
            raise InputError("The day-first setting is either true or false.", setting="day_first")
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding).read()
        except LookupError, TypeError, ValueError:
            message = f"There is no encoding “{self.encoding}”. Usual ones are utf-8, cp1252 and utf-16."
            raise InputError(message, setting="encoding") from None

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        names = [setting.name for setting in fields(cls)]
        if unknown := sorted(stored.keys() - set(names)):
            raise InputError(f"There is no read setting “{unknown[0]}”. The settings are {', '.join(names)}.")
        return cls(**{name: value for name, value in stored.items() if value not in (None, "")})

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


def _limit(variable: str, default: int) -> int:
    value = os.environ.get(variable) or str(default)
    if not value.isdecimal():
        raise InputError(f"{variable} must be a whole number.")
    return int(value)


@dataclass(frozen=True)
class Limits:
    max_bytes: int = field(default_factory=lambda: _limit("FOLDLOCK_MAX_FILE_BYTES", 4 * 2**30))
    max_columns: int = field(default_factory=lambda: _limit("FOLDLOCK_MAX_COLUMNS", 5000))

    def check_size(self, size: int, subject: str = "The file") -> None:
        if size > self.max_bytes:
            setting = " (FOLDLOCK_MAX_FILE_BYTES)" if self.max_bytes == Limits().max_bytes else ""
            raise InputError(f"{subject} is larger than the limit of {self.max_bytes:,} bytes{setting}.")

    def check_unpacked(self, size: int) -> None:
        self.check_size(size, "Unpacked, the file")

    def check_columns(self, count: int) -> None:
        if count > self.max_columns:
            raise InputError(
                f"The table has more than the limit of {self.max_columns:,} columns (FOLDLOCK_MAX_COLUMNS)."
            )

    def check_cells(self, count: int) -> None:
        self.check_unpacked(count * _CELL_BYTES)
