"""Checksums of files and of JSON values."""

import hashlib
from typing import IO, Any

import rfc8785


def canonical(value: Any) -> bytes:
    """The one spelling of a JSON value (RFC 8785). NaN and integers from 2**53 are refused."""
    return rfc8785.dumps(value)


def checksum(value: Any) -> str:
    return hashlib.sha256(canonical(value)).hexdigest()


def file_checksum(file: IO[bytes]) -> str:
    return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
