"""Files named by their checksum. They have no URL, and are written before any record names them."""

import logging
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, storages
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.db import models
lazy from boto3.exceptions import Boto3Error
lazy from botocore.exceptions import BotoCoreError, ClientError

from registry.core.durable import replacing
from registry.core.hashing import file_checksum
from registry.experiments.refusals import Unavailable

log = logging.getLogger(__name__)


class DamagedFileError(Exception):
    safe_to_show = True

    def __init__(self, checksum: str) -> None:
        super().__init__(
            f"The stored file {checksum[:12]} is missing or damaged, so it was not used. "
            "Ask whoever runs this server to restore it from a backup."
        )


class StoredFile(models.CharField):
    """The checksum that names a stored file. An integrity check finds every file in use through this field."""

    def __init__(self, **options: Any) -> None:
        options["max_length"] = 64
        super().__init__(**options)


@contextmanager
def scratch() -> Iterator[Path]:
    """A path for a file in the making, which is removed if it is still there afterwards."""
    path = Path(settings.FILE_UPLOAD_TEMP_DIR) / uuid.uuid4().hex
    try:
        yield path
    finally:
        path.unlink(missing_ok=True)


@contextmanager
def on_disk(upload: File[bytes]) -> Iterator[Path]:
    """Where an upload can be read. One that came over HTTP is on disk already, and is not copied."""
    if isinstance(upload, TemporaryUploadedFile):
        yield Path(upload.temporary_file_path())
        return
    with scratch() as path:
        with path.open("wb") as copy:
            copy.writelines(upload.chunks())
        yield path


def name_of(upload: File[bytes]) -> str:
    return PurePath(upload.name or "file").name[:255]


def checksum_of(path: Path) -> str:
    with path.open("rb") as file:
        return file_checksum(file)


@dataclass(frozen=True)
class Store:
    folder: str

    def keep(self, path: Path) -> str:
        """Take over a finished file, and return its checksum."""
        checksum = checksum_of(path)
        if not _is_local():
            with reaching_store(), path.open("rb") as file:
                storages["default"].save(self._name(checksum), File(file))
        _move_whole(path, self._local_path(checksum))
        return checksum

    def keep_bytes(self, content: bytes) -> str:
        with scratch() as path:
            path.write_bytes(content)
            return self.keep(path)

    def keep_table(self, table: pa.Table) -> str:
        with scratch() as path:
            pq.write_table(table, path, compression="zstd")
            return self.keep(path)

    def path(self, checksum: str, *, verify: bool = True) -> Path:
        """Where the file can be read on this machine."""
        path = self._local_path(checksum)
        if not _is_local() and not path.exists():
            with reaching_store():
                self._fetch(checksum)
        if not path.exists() or (verify and checksum_of(path) != checksum):
            if not _is_local():
                path.unlink(missing_ok=True)
            raise DamagedFileError(checksum)
        return path

    def read_bytes(self, checksum: str) -> bytes:
        return self.path(checksum).read_bytes()

    def read_table(self, checksum: str) -> pa.Table:
        with pq.ParquetFile(self.path(checksum)) as file:
            return file.read()

    def _name(self, checksum: str) -> str:
        return f"{self.folder}/{checksum}"

    def _local_path(self, checksum: str) -> Path:
        name = self._name(checksum)
        return Path(storages["default"].path(name)) if _is_local() else Path(settings.DATA_DIR, "cache", name)

    def _fetch(self, checksum: str) -> None:
        if not storages["default"].exists(self._name(checksum)):
            return
        with scratch() as path:
            with storages["default"].open(self._name(checksum)) as stored, path.open("wb") as copy:
                shutil.copyfileobj(stored, copy)
            if checksum_of(path) == checksum:
                _move_whole(path, self._local_path(checksum))


#: Files that hold no cell of a sealed row: keys, folds, predictions, packages.
shelf = Store("open")


@contextmanager
def reaching_store() -> Iterator[None]:
    """Tells a store that is away from a file that is damaged."""
    try:
        yield
    except _store_errors() as error:
        log.exception("The file store could not be used")
        raise Unavailable("The file store is not answering, or refuses this server. Try again in a minute.") from error


def _store_errors() -> tuple[type[Exception], ...]:
    # boto3 is an extra, which only an installation with a bucket has.
    return () if _is_local() else (Boto3Error, BotoCoreError, ClientError)


def _is_local() -> bool:
    return isinstance(storages["default"], FileSystemStorage)


def _move_whole(source: Path, destination: Path) -> None:
    """Move a file so that, whenever the process or the power fails, it is there whole or not at all."""
    destination.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with replacing(destination) as draft:
        shutil.move(source, draft)
