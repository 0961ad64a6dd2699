"""With real commits, on whichever database the suite is given."""

import hashlib
import itertools
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from registry.ledger import chain
from registry.release import api
from registry.release.models import FinalResult, Submission
from registry.seal.access import accesses
from tests.stages.release import approve_labels, approve_release, guesses, score
from tests.team import as_file, plots, work

# `killed_at` forks, and the only other threads then are idle ones of Arrow and xdist.
pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.filterwarnings("ignore:.*use of fork")]


@pytest.fixture(autouse=True)
def no_worker_to_wait_for(monkeypatch):
    monkeypatch.setattr(api, "PATIENCE_SECONDS", 0)


def test_of_32_files_sent_at_once_one_is_scored_and_all_are_on_record(team):
    approve_release(team, model="XGBoost")
    files, start = [as_file(guesses(plots(), value)) for value in range(32)], threading.Barrier(32)
    checksums = {hashlib.sha256(file.file.getvalue()).hexdigest() for file in files}

    def send(client, file):
        start.wait()
        answer = client.post(
            team.url("api:release:release"), {"scope": "score", "predictions": file}, format="multipart"
        )
        connection.close()
        return answer.status_code

    with ThreadPoolExecutor(32) as pool:
        statuses = list(pool.map(send, [team.api() for _ in files], files))
    work()
    assert sorted(statuses) == [202] + [423] * 31
    assert {entry.facts["received"] for entry in accesses(team.experiment)} == checksums
    assert (
        FinalResult.objects.get().content["predictions"]
        == accesses(team.experiment).get(facts__outcome="granted").facts["received"]
    )
    assert not chain.verify(team.experiment.id).problems


def killed_at(point, act):
    """Run `act(moment)` in a process of its own, which dies at this moment. Says whether it got that far.

    The moments are before each write, on both sides of each commit, and wherever `act` marks one.
    """
    connection.close()
    if child := os.fork():
        status = os.waitpid(child, 0)[1]
        assert os.WIFSIGNALED(status) or os.WEXITSTATUS(status) == 0
        return os.WIFSIGNALED(status)
    moments, commit = itertools.count(), connection.commit

    def moment():
        if next(moments) == point:
            os.kill(os.getpid(), signal.SIGKILL)

    def watched(execute, sql, *arguments):
        if not sql.startswith("SELECT"):
            moment()
        return execute(sql, *arguments)

    connection.commit = lambda: (moment(), commit(), moment())
    try:
        with connection.execute_wrapper(watched):
            act(moment)
        os._exit(0)
    finally:
        os._exit(1)


@pytest.mark.services
@pytest.mark.parametrize("scope", ["predictors", "labels", "score"])
def test_a_killed_release_has_given_out_nothing_that_the_ledger_lacks(team, tmp_path, scope):
    approve_release(team)
    approve_labels(team)
    if scope == "score":
        score(team)
    client, received, earlier = team.api(), tmp_path / "received", accesses(team.experiment).count()

    def ask(moment):
        answer = client.post(team.url("api:release:release"), {"scope": scope})
        sent = answer.json()["checksum"] if scope == "score" else hashlib.sha256(answer.getvalue()).hexdigest()
        received.write_text(sent)
        moment()

    for point in itertools.count():
        died = killed_at(point, ask)
        new = list(accesses(team.experiment)[earlier:])
        earlier += len(new)
        if received.exists():
            assert [entry.facts["checksum"] for entry in new] == [received.read_text()]
        assert not chain.verify(team.experiment.id).problems
        if not died:
            break
        received.unlink(missing_ok=True)
    assert point > 3
    assert received.exists()


@pytest.mark.services
def test_whenever_a_submission_is_killed_its_file_and_its_entry_are_committed_together(team):
    approve_release(team, model="XGBoost")
    client = team.api()

    def send(value):
        data = {"scope": "score", "predictions": as_file(guesses(plots(), value))}
        return lambda moment: client.post(team.url("api:release:release"), data, format="multipart")

    for point in itertools.count():
        died = killed_at(point, send(point))
        granted = [entry.facts["received"] for entry in accesses(team.experiment).filter(facts__outcome="granted")]
        assert granted == list(Submission.objects.values_list("checksum", flat=True))
        if not died:
            break
    work()
    assert [FinalResult.objects.get().content["predictions"]] == granted
