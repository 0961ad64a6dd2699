"""A whole installation as one zip: `manifest.json`, `records/TABLE.jsonl`, `files/` and `keys/`."""

import json
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import DataError, IntegrityError, transaction
from django.utils import timezone

from foldlock.operations import database, home, integrity, records
from foldlock.operations.events import RESTORED
from foldlock.operations.storage import FOLDERS, stored_names
from registry.core.durable import replacing
from registry.core.errors import InputError
from registry.experiments.models import Experiment
from registry.seal.files import Store, reaching_store, scratch

FORMAT = "foldlock-backup-1"


@reaching_store()
def back_up(path: Path) -> None:
    with replacing(path) as draft, ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        _write_records(archive)
        # A file is stored before the record that names it, and never changes, so none can be missed now.
        for name in stored_names():
            uncompressed = ZipInfo(f"files/{name}")
            with default_storage.open(name) as file, archive.open(uncompressed, "w", force_zip64=True) as copy:
                shutil.copyfileobj(file, copy, 2**20)
        archive.writestr("keys/secret", settings.SECRET_KEY)
        archive.writestr("keys/signing", settings.SIGNING_KEY)


def restore(path: Path, *, despite_damage: bool = False) -> integrity.Report:
    """Fill an empty installation. If anything fails to verify, no record is kept, unless `despite_damage`."""
    with _opened(path) as archive:
        manifest = json.loads(archive.read("manifest.json"))
        if manifest["format"] != FORMAT:
            raise InputError(f"{path.name} is in a format that this version of Foldlock does not know.")
        migrations = [(app, name) for app, name in manifest["migrations"]]
        _refuse_unless_fit(archive)
        tables = records.tables(migrations)
        with database.changing_schema():
            records.migrate_to(migrations)
        _restore_files(archive)
        with transaction.atomic():
            for table, model in tables.items():
                with archive.open(f"records/{table}.jsonl") as lines:
                    records.load(model, lines)
            report = integrity.inspect_content(tables)
            if report.problems and not despite_damage:
                transaction.set_rollback(True)
                return report
            for experiment_id in tables[Experiment._meta.db_table]._base_manager.values_list("pk", flat=True):
                RESTORED.record(Experiment(id=experiment_id), None, backup_made_at=manifest["made_at"])
            _restore_keys(archive)
    database.migrate()
    return report


def _write_records(archive: ZipFile) -> None:
    with records.snapshot():
        made_at, migrations = timezone.now().isoformat(timespec="seconds"), records.migrations_in_use()
        for table, model in records.tables(migrations).items():
            with archive.open(f"records/{table}.jsonl", "w", force_zip64=True) as lines:
                lines.writelines(records.dump(model))
    manifest = {"format": FORMAT, "foldlock": version("foldlock"), "made_at": made_at, "migrations": migrations}
    archive.writestr("manifest.json", json.dumps(manifest))


@contextmanager
def _opened(path: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            yield archive
    except (BadZipFile, EOFError, KeyError, TypeError, ValueError, zlib.error) as error:
        raise InputError(f"{path.name} is damaged, or is not a Foldlock backup. No record was restored.") from error
    except (DataError, IntegrityError) as error:
        raise InputError(f"The database refused the backup's records, and none was restored: {error}") from error


def _refuse_unless_fit(archive: ZipFile) -> None:
    if any(model._base_manager.exists() for model in records.tables(records.applied_migrations()).values()):
        raise InputError("This installation is in use. Restore into a new data folder, or an empty database.")
    variable = home.key_variable("signing")
    if os.environ.get(variable) not in (None, "", archive.read("keys/signing").decode()):
        raise InputError(f"{variable} is not the key that signed this backup's receipts. Unset it, or use that key.")


def _restore_files(archive: ZipFile) -> None:
    for member in archive.namelist():
        match member.split("/"):
            case ["files", folder, _] if folder in FOLDERS:
                with scratch() as path:
                    with archive.open(member) as file, path.open("wb") as copy:
                        shutil.copyfileobj(file, copy)
                    Store(folder).keep(path)


def _restore_keys(archive: ZipFile) -> None:
    for name in home.KEY_NAMES:
        with replacing(home.key_file(name)) as draft:
            draft.write_bytes(archive.read(f"keys/{name}"))
