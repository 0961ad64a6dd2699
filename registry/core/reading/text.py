"""The bytes of a text file, plain or gzipped, and the lines that they decode to."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from registry.core.errors import InputError
from registry.core.reading.settings import Limits

MAX_ROW_LENGTH = 2**22
#: Unpacking a bomb as far as the limit of size would take many seconds.
MAX_EXPANSION = 200
_ANY_EXPANSION_BYTES = 2**27

_BLOCK_BYTES = 2**20
_NOT_TEXT = "If it is a binary file, use CSV, Parquet or an Excel workbook instead."


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str
    gzipped: bool

    @contextmanager
    def utf8(self) -> Iterator[pa.NativeFile]:
        """The content as UTF-8. A file that claims to be so already is not checked."""
        is_utf8 = codecs.lookup(self.encoding).name in ("utf-8", "utf-8-sig")
        with self._opened() as stream:
            yield stream if is_utf8 else pa.transcoding_input_stream(stream, self.encoding, "utf-8")

    def blocks(self) -> Iterator[bytes]:
        with self.utf8() as stream:
            yield stream.read(_BLOCK_BYTES).removeprefix(codecs.BOM_UTF8)
            yield from iter(lambda: stream.read(_BLOCK_BYTES), b"")

    def lines(self) -> Iterator[str]:
        with self._opened() as stream, io.TextIOWrapper(io.BufferedReader(stream), self.encoding, newline="") as text:
            for number, line in enumerate(iter(lambda: text.readline(MAX_ROW_LENGTH), ""), 1):
                _check_line(line, number)
                # Old Windows programs end a file with a control character.
                yield (line.removeprefix("\ufeff") if number == 1 else line).removesuffix("\x1a")

    def check_size(self, limits: Limits) -> None:
        """Unpack a gzip file without keeping it, since the size that it declares may be false."""
        size, scratch = 0, bytearray(_BLOCK_BYTES)
        most = max(MAX_EXPANSION * self.path.stat().st_size, _ANY_EXPANSION_BYTES)
        with self._opened() as stream:
            while self.gzipped and (count := stream.readinto(scratch)):
                size += count
                limits.check_unpacked(size)
                if size > most:
                    raise InputError(
                        f"The gzip file unpacks to over {MAX_EXPANSION} times its size, as few tables do. "
                        "If it is one, unpack it first."
                    )

    @contextmanager
    def _opened(self) -> Iterator[pa.NativeFile]:
        try:
            with pa.input_stream(self.path, compression="gzip" if self.gzipped else None) as stream:
                yield stream
        except UnicodeError:
            raise InputError(
                f"The file is not text in the encoding {self.encoding}. Name its encoding: "
                f"files from Windows are often cp1252 or utf-16. {_NOT_TEXT}",
                setting="encoding",
            ) from None
        except OSError:
            damaged = "The gzip file is truncated or damaged. Compress it, or copy it, again."
            raise InputError(damaged if self.gzipped else "The file could not be read.") from None


def _check_line(line: str, number: int) -> None:
    if "\0" in line:
        raise InputError(
            f"The file is not plain text: line {number} holds a zero byte. "
            f"If it is in UTF-16, name that encoding. {_NOT_TEXT}",
            setting="encoding",
        )
    if len(line) == MAX_ROW_LENGTH:
        raise InputError(f"The row on line {number} is longer than the limit of {MAX_ROW_LENGTH:,} characters.")
