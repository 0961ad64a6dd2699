import csv
import io
import json

import pytest
from django.db import OperationalError
from django.test import Client
from rest_framework.test import APIClient

from registry.core.chain import verify
from registry.ledger import chain, signing
from registry.release import calls, exports
from registry.release.models import Opening
from registry.seal.rounds import current_round
from tests.stages.release import approve_release, call, fetch, score


def trail(team, **filters):
    return team.api("viewer").get(team.url("api:release:accesses"), filters).json()["results"]


def stranger(team, **headers):
    return APIClient().post(team.url("api:release:release"), {"scope": "labels"}, format="json", headers=headers)


def test_every_kind_of_refusal_is_recorded_once(team):
    url = team.url("api:release:release")
    answers = [
        *(call(team, "predictors", who) for who in ("analyst", "reviewer", "viewer", "outsider")),
        stranger(team),
        stranger(team, authorization="Bearer nonsense"),
        team.api().post(url, "{", content_type="application/json"),
        team.api().post(url, {"scope": ["a secret"]}),
        team.api().get(url),
    ]
    assert [answer.status_code for answer in answers] == [423, 403, 403, 404, 401, 401, 400, 400, 405]
    recorded = trail(team, outcome="refused")
    assert [each["actor"] for each in recorded] == [
        "analyst",
        "reviewer",
        "viewer",
        "outsider",
        None,
        None,
        *["analyst"] * 3,
    ]
    assert [each["scope"] for each in recorded] == ["predictors"] * 4 + ["labels"] * 2 + ["unknown"] * 3
    assert all(each["reason"] and each["address"] == "127.0.0.1" for each in recorded)
    assert recorded[0]["via"].startswith("token “test”")


def test_a_throttled_call_is_recorded(team, settings):
    settings.API_CALLS_PER_MINUTE = 0
    assert call(team, "score").status_code == 429
    assert "limit" in exports.accesses_json(team.experiment)[0]["reason"]


def test_the_buttons_record_their_refusals_too(team):
    forged = Client(enforce_csrf_checks=True)
    forged.force_login(team.analyst)
    clients = [team.pages("analyst"), team.pages("viewer"), team.pages("outsider"), forged, Client()]
    answers = [client.post(team.url("release:release"), {"scope": "score"}) for client in clients]
    assert [answer.status_code for answer in answers] == [423, 403, 404, 403, 302]
    assert [each["actor"] for each in trail(team, outcome="refused")] == [
        "analyst",
        "viewer",
        "outsider",
        "analyst",
        None,
    ]
    assert clients[0].session.session_key not in str(trail(team))


def test_a_flood_from_strangers_is_tallied_and_members_are_still_named(team, monkeypatch):
    monkeypatch.setattr(calls, "RECORDED_PER_HOUR", 3)
    for _ in range(40):
        stranger(team)
    call(team, "score")
    recorded = trail(team)
    assert [each["calls"] for each in recorded] == [1, 1, 1, 1, 1, 2, 4, 8, 16, 5, 1]
    assert recorded[-1]["actor"] == "analyst"


def test_nothing_is_released_if_the_entry_cannot_be_written(team, monkeypatch):
    approve_release(team)

    def fail(*args, **kwargs):
        raise OperationalError

    monkeypatch.setattr(calls, "record_access", fail)
    with pytest.raises(OperationalError):
        call(team, "predictors")
    assert (current_round(team.experiment).state, Opening.objects.count()) == ("sealed", 0)


def test_the_trail_is_filtered_and_its_anonymous_copy_names_nobody(team):
    call(team, "labels", "viewer")
    approve_release(team)
    fetch(team)
    answer = team.pages("viewer").get(team.url("release:accesses"), {"format": "csv", "actor": "analyst"})
    (row,) = csv.DictReader(io.StringIO(answer.content.decode()))
    assert (row["outcome"], row["purpose"], row["plan_version"]) == ("granted", "It did best", "1")
    anonymous = exports.accesses_csv(team.experiment, anonymous=True).decode()
    assert chain.entries(team.experiment.id).get(number=row["entry"]).as_json()["actor"] in anonymous
    assert not any(said in anonymous for said in ("analyst,", "It did best", "127.0.0.1", "token “"))


def test_each_freeze_release_and_score_has_a_receipt_that_exposes_a_shortened_history(team):
    call(team, "score")
    result = score(team)
    receipts = team.api("viewer").get(team.url("api:release:receipts")).json()["results"]
    assert [each["statement"]["kind"] for each in receipts] == ["final-test.scored", "final-test.access", "plan.frozen"]
    assert json.loads(team.pages("viewer").get(team.url("release:receipt", result.entry)).content) == receipts[0]
    ledger = [entry.as_json() for entry in chain.entries(team.experiment.id)]
    assert not verify(ledger, receipts=receipts, key=signing.public_key()).problems
    assert verify(ledger[: result.entry - 1], receipts=receipts, key=signing.public_key()).problems
