"""The data folder and the two keys. The settings are made from these."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.core.files import locks
from platformdirs import user_data_path

from registry.core.errors import InputError

KEY_NAMES = ("secret", "signing")
SHORTEST_KEY = 50


def data_folder() -> Path:
    chosen = os.environ.get("FOLDLOCK_DATA_DIR") or user_data_path("foldlock", appauthor=False)
    return _private_folder(Path(chosen))


def key_file(name: str) -> Path:
    folder = os.environ.get("FOLDLOCK_KEYS_DIR") or data_folder() / "keys"
    return _private_folder(Path(folder)) / f"{name}.key"


@contextmanager
def sole_server() -> Iterator[None]:
    """Without Redis, two servers on one folder would each count sign-ins, and each claim to be its address."""
    with (data_folder() / "serving").open("w") as claim:
        if not locks.lock(claim, locks.LOCK_EX | locks.LOCK_NB):
            raise InputError(f"Another server is using {data_folder()}. Stop it, or choose another --data-dir.")
        yield


def remember_address(url: str) -> None:
    """So that other commands print links to the port that `serve` was given."""
    (data_folder() / "address").write_text(url)


def last_address() -> str:
    path = data_folder() / "address"
    return path.read_text() if path.exists() else ""


def key_variable(name: str) -> str:
    return f"FOLDLOCK_{name.upper()}_KEY"


def create_missing_keys() -> None:
    for name in KEY_NAMES:
        if not os.environ.get(key_variable(name)):
            create_secret(key_file(name))


def read_key(name: str) -> str:
    key = os.environ.get(key_variable(name)) or _read_key_file(name)
    if len(key) < SHORTEST_KEY:
        raise InputError(f"The {name} key is too short: it needs at least {SHORTEST_KEY} random characters.")
    return key


def _read_key_file(name: str) -> str:
    try:
        return key_file(name).read_text().strip()
    except FileNotFoundError:
        raise InputError(
            f"With REDIS_URL set, every process needs the same {name} key. Set {key_variable(name)}, "
            f"or run `foldlock keys` once and share the folder {key_file(name).parent}."
        ) from None


def create_secret(path: Path) -> None:
    """Linking a finished file means that two first starts agree on one key, and neither reads half of it."""
    if path.exists():
        return
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
        draft.write(secrets.token_hex(32))
        draft.flush()
        os.fsync(draft.fileno())
        os.link(draft.name, path)


def _private_folder(path: Path) -> Path:
    path = path.expanduser().resolve()
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"The folder {path} cannot be used: {error.strerror}.") from None
    return path
