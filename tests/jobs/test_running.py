import uuid
from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from foldlock.operations.logs import JsonLines
from registry.jobs import actions, leases
from registry.jobs.models import Job
from registry.jobs.running import execute, run_queued
from registry.ledger import chain
from tests.jobs.testapp.tasks import SEALED

pytestmark = pytest.mark.django_db


def enqueue(**arguments):
    return actions.enqueue("test.record", experiment_id=uuid.uuid4(), **arguments)


def commits(job):
    return chain.entries(job.experiment_id).count()


def lose_lease():
    claimed = leases.claim(leases.waiting())
    Job.objects.update(lease_ends_at=timezone.now() - timedelta(seconds=5))
    leases.sweep()
    return claimed


def test_a_job_commits_its_records_with_its_outcome():
    enqueue()
    [job] = run_queued()
    assert (job.state, job.progress, list(job.result), commits(job)) == ("done", 1, ["process"], 1)


def test_a_job_is_claimed_once():
    job = enqueue()
    assert leases.claim(leases.waiting()) == job
    assert leases.claim(leases.waiting()) is None


def test_a_job_whose_transaction_rolls_back_wakes_nobody(django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks() as wake_ups, transaction.atomic():
        enqueue()
        transaction.set_rollback(True)
    assert (wake_ups, Job.objects.count()) == ([], 0)


@pytest.mark.parametrize(
    ("error", "reason"),
    [("input", "The file has no rows."), ("showable", "The test is spent."), ("disk", "disk is full")],
)
def test_a_failure_gives_its_reason_and_commits_nothing(error, reason):
    enqueue(error=error)
    [job] = run_queued()
    assert (job.state, commits(job)) == ("failed", 0)
    assert reason in job.error


def test_a_librarys_error_text_reaches_neither_the_job_nor_the_log(caplog):
    enqueue(error="library")
    [job] = run_queued()
    line = JsonLines().format(caplog.records[0])
    assert "ValueError" in job.error
    assert "tasks.py" in line
    assert SEALED not in job.error + line + caplog.text


def test_a_followed_job_ends_only_with_its_last_body():
    job = enqueue(then={})
    execute(leases.claim(leases.waiting()))
    job.refresh_from_db()
    assert (job.state, commits(job)) == ("queued", 1)
    assert [(job.state, commits(job)) for job in run_queued()] == [("done", 2)]


def test_a_retry_does_not_repeat_a_body_that_finished():
    enqueue(then={"error": "input"})
    [job] = run_queued()
    assert actions.retry(job)
    assert (job.state, job.error) == ("queued", "")
    assert [(job.state, commits(job)) for job in run_queued()] == [("failed", 1)]


def test_a_cancelled_job_commits_nothing():
    job = enqueue()
    claimed = leases.claim(leases.waiting())
    assert actions.cancel(job)
    execute(claimed)
    job.refresh_from_db()
    assert (job.state, job.error, commits(job)) == ("failed", "Cancelled.", 0)


def test_a_finished_job_can_be_neither_cancelled_nor_retried():
    enqueue()
    [job] = run_queued()
    assert (actions.cancel(job), actions.retry(job), job.state) == (False, False, "done")


def test_a_live_lease_is_left_alone():
    enqueue()
    claimed = leases.claim(leases.waiting())
    leases.sweep()
    assert leases.renew(claimed)


def test_a_worker_that_lost_its_lease_cannot_finish_beside_its_successor():
    job = enqueue()
    stale = lose_lease()
    current = leases.claim(leases.waiting())
    execute(stale)
    assert (commits(job), leases.renew(stale)) == (0, False)
    execute(current)
    assert commits(job) == 1


def test_a_job_that_keeps_losing_its_worker_fails_and_can_be_retried():
    job = enqueue()
    for _ in range(leases.MOST_INTERRUPTIONS):
        lose_lease()
    job.refresh_from_db()
    assert (job.state, job.error) == ("failed", leases.KEEPS_DYING)
    actions.retry(job)
    assert [job.state for job in run_queued()] == ["done"]
