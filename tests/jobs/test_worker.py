"""A worker in this process, with real child processes."""

import os
import uuid
from urllib.parse import urlsplit

import psutil
import pytest
from django.db import connection

from benchmarks.servers import wait_for
from registry.jobs import actions, leases, processes
from registry.jobs.worker import Worker
from registry.ledger import chain
from tests.jobs.testapp.tasks import SEALED


@pytest.fixture
def worker(transactional_db, monkeypatch, settings, capfd):
    name, url = connection.settings_dict["NAME"], os.environ.get("DATABASE_URL")
    monkeypatch.setenv("DATABASE_URL", urlsplit(url)._replace(path=name).geturl() if url else f"sqlite:///{name}")
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "tests.jobs.testapp.settings")
    monkeypatch.setattr("registry.jobs.worker.SWEEP_SECONDS", 0.05)
    worker = Worker(settings.JOB_SLOTS)
    worker.start()
    yield worker
    worker.stop()


def enqueue(name, **arguments):
    return actions.enqueue(f"test.{name}", experiment_id=uuid.uuid4(), **arguments)


def once(job, condition):
    wait_for(lambda: job.refresh_from_db() or condition(job))
    return job


def ended(job):
    return once(job, lambda job: job.ended)


def process_of(waiting_job):
    return psutil.Process(int(once(waiting_job, lambda job: job.message).message))


def test_jobs_run_in_one_warm_child_that_keeps_library_chatter_to_itself(worker, capfd):
    first, noisy, last = ended(enqueue("record")), ended(enqueue("chatter")), ended(enqueue("record"))
    assert (first.state, noisy.state) == ("done", "failed")
    assert first.result["process"] == last.result["process"] != os.getpid()
    assert SEALED not in str(capfd.readouterr())


@pytest.mark.services
def test_a_job_is_stopped_at_its_time_limit(worker):
    warm = ended(enqueue("record")).result["process"]
    assert ended(enqueue("overrun")).error == "The job was stopped at its time limit of 0.5 seconds."
    assert not psutil.pid_exists(warm)


@pytest.mark.services
def test_a_job_is_stopped_at_the_memory_limit(worker, settings):
    settings.JOB_MEMORY_MIB = 500
    assert "memory limit of 500 MiB" in ended(enqueue("hoard", mib=600, seconds=30)).error


@pytest.mark.services
def test_memory_is_given_back_after_a_big_job(worker):
    job = ended(enqueue("hoard", mib=processes.LARGEST_IDLE_MIB))
    assert wait_for(lambda: not psutil.pid_exists(job.result["process"]))


@pytest.mark.services
def test_a_job_that_keeps_dying_fails_and_can_be_retried(worker, tmp_path):
    job = ended(enqueue("die", unless=str(tmp_path / "mended")))
    assert (job.error, job.attempt) == (leases.KEEPS_DYING, leases.MOST_INTERRUPTIONS)
    (tmp_path / "mended").touch()
    actions.retry(job)
    assert ended(job).state == "done"


@pytest.mark.services
def test_two_fits_run_at_once_and_an_audit_does_not_wait_for_them(worker, tmp_path):
    fits = [enqueue("wait", gate=str(tmp_path / "gate")) for _ in range(3)]
    assert process_of(fits[0]) != process_of(fits[1])
    assert ended(enqueue("record")).state == "done"
    assert leases.waiting().get() == fits[2]
    (tmp_path / "gate").touch()
    assert [ended(fit).state for fit in fits] == ["done"] * 3


@pytest.mark.services
def test_cancelling_ends_the_jobs_process(worker, tmp_path):
    job = enqueue("wait", gate=str(tmp_path / "gate"))
    process = process_of(job)
    actions.cancel(job)
    assert wait_for(lambda: not process.is_running())


@pytest.mark.services
def test_a_job_whose_process_is_killed_is_run_again_and_commits_once(worker, tmp_path):
    job = enqueue("wait", gate=str(tmp_path / "gate"))
    process_of(job).kill()
    (tmp_path / "gate").touch()
    assert (ended(job).state, job.attempt, chain.entries(job.experiment_id).count()) == ("done", 2, 1)


@pytest.mark.services
def test_a_job_that_outlasts_its_lease_keeps_it(worker, settings):
    settings.JOB_LEASE_SECONDS = 3
    job = ended(enqueue("hoard", mib=0, seconds=5))
    assert (job.state, job.attempt) == ("done", 1)


@pytest.mark.services
def test_a_worker_that_is_stopped_hands_its_job_back_unblamed(worker, tmp_path):
    job = enqueue("wait", gate=str(tmp_path / "gate"))
    process = process_of(job)
    worker.stop()
    job.refresh_from_db()
    assert (job.state, job.interruptions, process.is_running()) == ("queued", 0, False)
