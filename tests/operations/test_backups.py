import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import httpx
import pytest
from click.testing import CliRunner
from django.core.management import call_command
from django.db import connection

from benchmarks.servers import S3, Redis
from benchmarks.site import Site, Worker, body, new_experiment
from foldlock.cli import main
from foldlock.operations import records
from registry.experiments.models import Experiment
from registry.ledger import guards
from registry.ledger.models import Entry
from tests.team import Team


def foldlock(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def everything():
    return {table: list(records.dump(model)) for table, model in records.tables(records.applied_migrations()).items()}


@pytest.fixture
def files(settings, tmp_path):
    settings.STORAGES = settings.STORAGES | {
        "default": settings.STORAGES["default"] | {"OPTIONS": {"location": tmp_path / "files"}}
    }
    return tmp_path / "files"


@pytest.fixture
def backup(transactional_db, files, tmp_path):
    Team.gather().upload()
    assert foldlock("backup", tmp_path / "backup.zip").exit_code == 0
    return tmp_path / "backup.zip"


def lose_everything(files):
    call_command("flush", interactive=False, verbosity=0)
    shutil.rmtree(files)


def altered(backup, folder, old, new):
    with ZipFile(backup) as source, ZipFile(backup.with_name("altered.zip"), "w") as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(old, new) if name.startswith(folder) else source.read(name))
    return backup.with_name("altered.zip")


def test_a_restore_brings_back_every_record_and_says_so_in_the_ledger(backup, files):
    before = everything()
    assert (foldlock("restore", backup).exit_code, stat.S_IMODE(backup.stat().st_mode)) == (2, 0o600)
    lose_everything(files)
    assert foldlock("restore", backup).exit_code == 0
    after = everything()
    assert b"installation.restored" in after["ledger_entry"].pop()
    assert after == before
    assert foldlock("check").exit_code == 0


def test_a_backup_that_does_not_verify_is_restored_only_on_request(backup, files):
    lose_everything(files)
    for folder, old, new, problem in [
        ("files/", b"clay", b"loam", "is missing. It belongs to a source."),
        ("records/ledger", b"Meadow", b"Forest", "Entry 1 was changed"),
    ]:
        result = foldlock("restore", altered(backup, folder, old, new))
        assert (result.exit_code, problem in result.output, Experiment.objects.count()) == (1, True, 0)
    foldlock("restore", backup.with_name("altered.zip"), "--despite-damage")
    assert Experiment.objects.count() == 1


def test_a_file_that_is_no_whole_backup_gets_a_message(backup, files):
    lose_everything(files)
    newer = foldlock("restore", altered(backup, "manifest", b"0001_initial", b"0999_later"))
    backup.write_bytes(backup.read_bytes()[:-200])
    cut_short = foldlock("restore", backup)
    assert (newer.exit_code, "newer version" in newer.output) == (2, True)
    assert (cut_short.exit_code, "is damaged" in cut_short.output) == (2, True)


def test_check_finds_any_file_that_is_damaged_or_missing(files, team):
    team.upload()
    stored = list(files.glob("*/*"))
    stored[0].write_bytes(b"other")
    for path in stored[1:]:
        path.unlink()
    result = foldlock("check")
    assert (result.exit_code, [path for path in stored if path.name not in result.output]) == (1, [])


def test_check_finds_a_lifted_guard_and_the_change_made_under_it(files, team):
    with connection.cursor() as cursor:
        for trigger in guards.triggers():
            if trigger["table"] == "ledger_entry":
                cursor.execute(f"DROP TRIGGER {trigger['name']}" + " ON ledger_entry" * (connection.vendor != "sqlite"))
    Entry.objects.filter(number=2).update(kind="other")
    output = foldlock("check").output
    assert "ledger_entry has lost its guard" in output
    assert f"Experiment {team.experiment.id}: Entry 2 was changed" in output


@pytest.mark.services
@pytest.mark.tools
def test_a_laptop_in_use_moves_to_postgresql_and_s3_and_back(embedded, running, postgresql, tmp_path):
    embedded.finish(embedded.upload())
    audit, key = embedded.get("audit/"), published_key(embedded.site)
    while_in_use(embedded, "backup", tmp_path / "laptop.zip")
    s3 = running(S3())
    bucket = s3.new_bucket()
    site = Site(DATABASE_URL=postgresql.new_database(), REDIS_URL=running(Redis()).url, **bucket)
    move(embedded, tmp_path / "laptop.zip", site)
    running(Worker(site, FOLDLOCK_DATA_DIR=str(tmp_path / "elsewhere"), FOLDLOCK_KEYS_DIR=str(site.data / "keys")))
    assert (embedded.get("audit/"), published_key(site)) == (audit, key)
    embedded.finish(embedded.upload(rows=150))
    assert s3.client().head_object(Bucket=bucket["FOLDLOCK_S3_BUCKET"], Key=f"sealed/{embedded.checksum}")
    while_in_use(embedded, "backup", tmp_path / "institute.zip")
    s3.client().put_object(Bucket=bucket["FOLDLOCK_S3_BUCKET"], Key=f"sealed/{embedded.checksum}", Body=b"other")
    assert embedded.checksum in site.run("check", status=1)
    move(embedded, tmp_path / "institute.zip", Site())
    assert (embedded.get("audit/")["rows"], embedded.is_sound()) == (150, True)


def published_key(site):
    return body(httpx.get(f"{site.url}/.well-known/foldlock-key", trust_env=False))


def while_in_use(installation, *command):
    with ThreadPoolExecutor() as thread:
        done = thread.submit(installation.site.run, *command)
        while not done.done():
            new_experiment(installation.api)
    done.result()


def move(installation, backup, site):
    """The same token and experiment, on a site restored from the backup."""
    site.run("restore", backup)
    installation.site = installation.running(site)
    installation.api.base_url = f"{site.url}/api/v1/"
