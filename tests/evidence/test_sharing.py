from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from registry.core.verification import verify_package
from registry.evidence import sharing
from registry.experiments.refusals import Blocked, Forbidden
from tests.stages.evidence import build_package, share
from tests.stages.plans import freeze
from tests.stages.release import score
from tests.team import work


def url(key, name="evidence:shared"):
    return reverse(name, args=[key])


def public_key(team):
    return sharing.publication_of(team.experiment).key


def test_the_id_in_an_anonymous_package_does_not_open_the_named_publication(team, client):
    freeze(team)
    address = team.api("owner").put(team.url("api:evidence:publication"), {}).json()["url"]
    assert [client.get(page).status_code for page in (address, url(team.experiment.id))] == [200, 404]


def test_a_reviewer_with_an_anonymous_link_reads_the_verdict_and_verifies_the_package(team, client, tmp_path):
    team.analyst.username = "Distinctive-name"
    team.analyst.save()
    score(team)
    key = share(team)
    for name in ("evidence:shared", "evidence:shared-report", "api:evidence:shared"):
        page = client.get(url(key, name)).text
        assert "scored once" in page
        assert not any(mark in page for mark in ("Distinctive-name", "127.0.0.1", "R0-00"))
    client.post(url(key, "evidence:shared-prepare"))
    work()
    (tmp_path / "package.zip").write_bytes(client.get(url(key, "evidence:shared-package")).getvalue())
    assert verify_package(tmp_path / "package.zip").problems == []
    assert "Distinctive-name" in client.get(url(share(team, anonymous=False))).text


def test_a_revoked_link_opens_nothing(team, client):
    link = team.api("owner").post(team.url("api:evidence:links"), {"name": "journal"}).json()
    assert client.get(link["url"]).status_code == 200
    team.api("owner").delete(team.url("api:evidence:link", link["id"]))
    assert {client.get(link["url"] + page).status_code for page in ("", "report/", "prepare/", "package/")} == {404}


def test_only_an_owner_shares_and_only_a_frozen_plan_is_published(team):
    with pytest.raises(Forbidden):
        sharing.make_link(**team.by("analyst"), name="journal", anonymous=True)
    with pytest.raises(Blocked, match="Freeze the plan first"):
        sharing.publish(**team.by("owner"))


def test_an_embargo_holds_until_its_day_and_then_cannot_be_put_back(team, client, monkeypatch):
    freeze(team)
    tomorrow = timezone.now() + timedelta(days=1)
    sharing.publish(**team.by("owner"), opens_on=tomorrow.date())
    assert client.get(url(public_key(team))).status_code == 404
    monkeypatch.setattr(timezone, "now", lambda: tomorrow)
    assert client.get(url(public_key(team))).status_code == 200
    with pytest.raises(Blocked, match="not hidden again"):
        sharing.publish(**team.by("owner"), opens_on=tomorrow.date() + timedelta(days=9))
    with pytest.raises(Blocked):
        sharing.call_off(**team.by("owner"))


def test_withdrawal_leaves_a_dated_notice_and_the_verdict(team, client):
    freeze(team)
    team.pages("owner").post(team.url("evidence:publish"), {"opens_on": ""})
    team.pages("owner").post(team.url("evidence:withdraw"), {"reason": "The <b>sensor</b> was faulty"})
    page = client.get(url(public_key(team))).text
    assert f"withdrawn on {timezone.now().day} " in page
    assert ("&lt;b&gt;sensor" in page, "The final test is sealed" in page, "Tuning" in page) == (True, True, False)
    assert set(client.get(url(public_key(team), "api:evidence:shared")).json()) == {"title", "verdict", "withdrawal"}
    assert client.post(url(public_key(team), "evidence:shared-prepare")).status_code == 409


def test_a_crowd_of_visitors_shares_one_job(team, client):
    address = url(share(team), "api:evidence:shared-package")
    assert [client.post(address).json()["ready"] for _ in range(3)] == [False] * 3
    work()
    assert (client.post(address).json()["ready"], team.experiment.packages.count()) == (True, 1)


def test_a_direct_link_does_not_serve_the_package_of_an_earlier_verdict(team, client, monkeypatch):
    address = url(share(team), "evidence:shared-package")
    build_package(team, "anonymous")
    later = timezone.now() + timedelta(hours=1)
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert client.get(address).getvalue().startswith(b"PK")
    team.describe()
    assert client.get(address).status_code == 409
