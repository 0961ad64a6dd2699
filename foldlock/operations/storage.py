"""Looking over everything that is stored as files."""

import time
from collections.abc import Iterator
from contextlib import suppress

from django.conf import settings
from django.core.files.storage import default_storage

FOLDERS = ("open", "sealed")
LEFTOVERS = ("scratch/**/*", "cache/*/*", "files/*/*.partial")
STALE_SECONDS = 2 * 24 * 3600


def stored_names() -> Iterator[str]:
    """Each is a folder and the file's checksum."""
    for folder in FOLDERS:
        with suppress(FileNotFoundError):
            _, files = default_storage.listdir(folder)
            yield from (f"{folder}/{name}" for name in sorted(files) if not name.endswith(".partial"))


def clear_leftovers() -> None:
    """Remove what killed processes left behind, and old copies of files in S3. Recent files may still be in use."""
    for path in (path for pattern in LEFTOVERS for path in settings.DATA_DIR.glob(pattern)):
        with suppress(FileNotFoundError):
            status = path.stat()
            if path.is_file() and max(status.st_atime, status.st_mtime) < time.time() - STALE_SECONDS:
                path.unlink()
