"""Real processes, killed and cut off. Nothing acknowledged is lost, and each job commits once."""

import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from celery import Celery

from benchmarks.servers import S3, Redis, wait_for
from benchmarks.site import Site, Worker, body
from registry.jobs.actions import WAKE
from tests.operations.installations import Installation, has_gone, tell

pytestmark = pytest.mark.services

LARGE = 30_000
AUDITED = "audit.finished"


def kill(server, children):
    tell(children, signal.SIGKILL)
    server.kill()


def test_another_worker_finishes_the_audit_of_one_that_was_killed(shared):
    worker, accepted = shared.add_worker(), shared.upload(LARGE)
    kill(worker, shared.caught_in_the_act(accepted, worker, "refresh"))
    shared.add_worker()
    shared.finish(accepted)
    assert (shared.get("audit/")["rows"], shared.recorded(AUDITED), shared.is_sound()) == (LARGE, 1, True)


def test_a_fit_and_a_score_are_each_recorded_once_although_their_workers_are_killed(shared):
    shared.approve_release(rows=1500)
    worker = shared.add_worker()
    for name, path, request, kind in [
        ("run", "runs/", {"json": {"model": "random-forest"}}, "run.recorded"),
        ("score", "final-test/release/", {"data": {"scope": "score"}}, "final-test.scored"),
    ]:
        # Held still, or a quick score would be in the answer itself.
        worker.process.suspend()
        accepted = shared.post(path, **request)
        worker.process.resume()
        kill(worker, shared.caught_in_the_act(accepted, worker, name))
        assert shared.recorded(kind) == 0
        worker = shared.add_worker()
        shared.finish(accepted)
        assert shared.recorded(kind) == 1
    assert (shared.get("final-test/")["state"], shared.is_sound()) == ("scored", True)


def test_a_worker_that_wakes_after_losing_its_job_adds_nothing(shared):
    worker, accepted = shared.add_worker(), shared.upload(LARGE)
    asleep = [worker.process, *shared.caught_in_the_act(accepted, worker, "refresh")]
    worker.process.suspend()
    try:
        shared.add_worker()
        shared.finish(accepted)
    finally:
        tell(asleep, signal.SIGCONT)
    wait_for(lambda: "refresh ended" in worker.log())
    assert (shared.job(accepted)["state"], shared.recorded(AUDITED), shared.is_sound()) == ("done", 1, True)


def test_the_embedded_server_takes_up_its_audit_after_being_killed(embedded):
    accepted = embedded.upload(LARGE)
    children = embedded.caught_in_the_act(accepted, embedded.site, "refresh")
    embedded.site.kill()
    tell(children, signal.SIGCONT)
    wait_for(lambda: all(map(has_gone, children)))
    embedded.site.start()
    embedded.finish(accepted)
    assert (embedded.get("audit/")["rows"], embedded.recorded(AUDITED), embedded.is_sound()) == (LARGE, 1, True)


KILLED_WHILE_MIGRATING = """
import os
from django.db.migrations.recorder import MigrationRecorder
from foldlock.operations import database
record = MigrationRecorder.record_applied
def die_or_record(recorder, app, name):
    if app == "predictors":
        print("killed", flush=True)
        os._exit(0)
    record(recorder, app, name)
MigrationRecorder.record_applied = die_or_record
database.migrate()
"""


@pytest.mark.parametrize("on_postgresql", [False, True])
def test_a_start_that_is_killed_between_a_migration_and_its_record_can_be_repeated(running, postgresql, on_postgresql):
    site = Site(DATABASE_URL=postgresql.new_database() if on_postgresql else "")
    assert site.shell(KILLED_WHILE_MIGRATING) == "killed\n"
    assert Installation(running(site), running).is_sound()


def test_commands_that_start_together_on_a_new_database_migrate_it_once(postgresql):
    site = Site(DATABASE_URL=postgresql.new_database())
    with ThreadPoolExecutor() as threads:
        assert len(set(threads.map(site.token, ["first", "second", "third"]))) == 3


def test_work_goes_on_when_redis_stops_and_comes_back_empty(shared):
    lost_message = shared.upload(seed=1)
    shared.redis.kill()
    shared.redis.start()
    worker = shared.add_worker()
    shared.finish(lost_message)
    shared.redis.kill()
    assert shared.api.get(f"{shared.site.url}/readyz").json()["cache"] is False
    shared.finish(shared.upload(seed=2))
    assert shared.get("verdict/")["headline"] == "No final test has been reserved yet."
    shared.redis.start()
    shared.finish(shared.upload(seed=3))
    assert wait_for(lambda: shared.redis.client().llen("audits") == 0), worker.log()
    assert (shared.recorded(AUDITED), shared.is_sound()) == (3, True)


def test_an_audit_survives_a_restart_of_postgresql(shared, postgresql):
    worker, accepted = shared.add_worker(), shared.upload(LARGE)
    children = shared.caught_in_the_act(accepted, worker, "refresh")
    postgresql.stop(signal.SIGQUIT)
    try:
        tell(children, signal.SIGCONT)
        assert shared.api.get("experiments/").status_code == 503
        assert shared.api.get(f"{shared.site.url}/healthz").status_code == 200
        wait_for(lambda: "OperationalError" in worker.log())
    finally:
        postgresql.start()
    shared.finish(accepted)
    assert (shared.recorded(AUDITED), shared.is_sound()) == (1, True)


def test_a_message_delivered_many_times_to_two_workers_runs_its_job_once(shared):
    workers = [shared.add_worker(), shared.add_worker()]
    accepted = shared.upload()
    with Celery(broker=shared.redis.url, set_as_current=False) as sender:
        for _ in range(20):
            sender.send_task(WAKE, args=["audits"], queue="audits")
    shared.finish(accepted)
    wait_for(lambda: shared.redis.client().llen("audits") == 0)
    assert sum(worker.log().count("refresh started") for worker in workers) == 1
    assert (shared.recorded(AUDITED), shared.is_sound()) == (1, True)


def test_a_corrupt_file_is_never_used(shared):
    accepted = shared.upload()
    stored = shared.site.data / "files" / "sealed" / shared.checksum
    whole = stored.read_bytes()
    stored.write_bytes(whole.replace(b"clay", b"loam"))
    shared.add_worker()
    assert "damaged" in shared.ended(accepted)["error"]
    assert shared.checksum in shared.site.run("check", status=1)
    stored.write_bytes(whole)
    body(shared.api.post(f"{body(accepted)['job']}retry/"))
    assert (shared.finish(accepted)["state"], shared.is_sound()) == ("done", True)


@pytest.mark.tools
def test_while_the_file_store_is_away_uploads_and_jobs_say_so(running, postgresql, tmp_path):
    s3 = running(S3())
    site = running(Site(DATABASE_URL=postgresql.new_database(), REDIS_URL=running(Redis()).url, **s3.new_bucket()))
    installation = Installation(site, running)
    accepted = installation.upload()
    s3.kill()
    refused = installation.upload(seed=1)
    assert (refused.status_code, "file store" in refused.json()["detail"]) == (503, True)
    assert len(installation.get("datasets/")["results"]) == 1
    assert "file store" in site.run("check", status=2)
    running(Worker(site, FOLDLOCK_DATA_DIR=str(tmp_path), FOLDLOCK_KEYS_DIR=str(site.data / "keys")))
    assert "file store" in installation.ended(accepted)["error"]


def test_an_upload_cut_off_and_sent_again_makes_one_source(embedded):
    with socket.create_connection(("127.0.0.1", embedded.site.port)) as connection:
        request = embedded.api.build_request("POST", f"{embedded.experiment}/datasets/", files={"file": b"x" * 2**21})
        headers = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
        connection.sendall(f"POST {request.url.path} HTTP/1.1\r\n{headers}\r\n".encode() + request.read()[: 2**20])
    unheard, repeated = embedded.upload(), embedded.upload()
    embedded.finish(repeated)
    assert [source["id"] for source in embedded.get("datasets/")["results"]] == [body(unheard)["id"]]


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(running):
    site = running(Site(FOLDLOCK_MAX_UPLOAD_MIB="1"))
    with socket.create_connection(("127.0.0.1", site.port)) as connection:
        connection.sendall(b"POST /api/v1/experiments/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2000000\r\n\r\n")
        answer = connection.makefile().read()
    assert answer.startswith("HTTP/1.1 413")
    assert "uploads of up to 1 MiB" in answer


class SiteOnSmallDisk(Site):
    """Its files and scratch space are each a tiny file system, which only its own process sees."""

    def command(self):
        mount = 'mkdir -p "$FOLDLOCK_DATA_DIR/{0}" && mount -t tmpfs -o size={1} tmpfs "$FOLDLOCK_DATA_DIR/{0}"'
        script = f'{mount.format("files", "1m")} && {mount.format("scratch", "48m")} && exec "$@"'
        return ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", *super().command()]


def test_a_full_disk_refuses_the_upload_and_loses_nothing(running):
    small = Installation(running(SiteOnSmallDisk()), running)
    too_big_to_store = small.post("datasets/", files={"file": ("a.csv", b"a,b\n" * 2**19)})
    too_big_to_take = small.post("datasets/", files={"file": ("a.csv", b"a,b\n" * 2**22)})
    fills_it_on_the_way = small.post("datasets/", content=(b"x" * 2**20 for _ in range(64)))
    for refused in (too_big_to_store, too_big_to_take, fills_it_on_the_way):
        assert (refused.status_code, "disk is full" in refused.json()["detail"]) == (507, True)
    assert small.get("datasets/")["results"] == []
    small.finish(small.upload())
    assert small.get("audit/")["rows"] == 120
