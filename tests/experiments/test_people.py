import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest
from django.db import connection
from django.test import Client
from django.urls import reverse
from django.utils import timezone
from rest_framework.test import APIClient

from registry.experiments import accounts, members, tokens
from registry.experiments.models import User
from registry.experiments.permissions import role_of
from registry.experiments.refusals import Blocked
from registry.ledger import chain
from tests.team import PASSWORD, Team


def sign_up(client, name):
    client.post(reverse("account_signup"), {"username": name, "password1": PASSWORD, "password2": PASSWORD})
    return User.objects.filter(username=name).first()


def bearer(secret):
    return APIClient(HTTP_AUTHORIZATION=f"Bearer {secret}")


def test_an_owner_adds_a_member_and_an_analyst_cannot(team):
    url, sent = team.url("api:experiments:members"), {"username": "outsider", "role": "viewer"}
    assert team.api("analyst").post(url, sent).status_code == 403
    assert team.api("owner").post(url, sent).status_code == 201
    assert role_of(team.outsider, team.experiment) == "viewer"


def test_the_last_owner_can_neither_leave_nor_step_down(team):
    with pytest.raises(Blocked):
        members.remove_member(**team.by("owner"), user=team.owner)
    with pytest.raises(Blocked):
        members.change_role(**team.by("owner"), user=team.owner, role="analyst")


def test_someone_who_leaves_is_an_outsider(team):
    team.pages("analyst").post(team.url("experiments:remove", team.analyst.id))
    assert team.pages("analyst").get(team.url("experiments:people")).status_code == 404


def test_sign_up_is_closed_without_a_link(team, client):
    assert sign_up(client, "stranger") is None


def test_an_invitation_opens_one_account_and_makes_it_a_member(team, client):
    link = reverse("experiments:join", args=[members.invite(**team.by("owner"), role="reviewer")[1]])
    (other := APIClient()).get(link)
    client.get(link)
    assert role_of(sign_up(client, "invited"), team.experiment) == "reviewer"
    assert sign_up(other, "second") is None


@pytest.mark.parametrize("ending", ["revoked", "expired"])
def test_an_invitation_that_has_ended_admits_nobody(team, ending):
    invitation, secret = members.invite(**team.by("owner"), role="analyst")
    if ending == "revoked":
        members.revoke_invitation(**team.by("owner"), invitation_id=invitation.id)
    else:
        team.experiment.invitations.update(expires_at=timezone.now() - timedelta(seconds=1))
    with pytest.raises(Blocked):
        members.accept_invitation(actor=team.outsider, secret=secret)


def test_the_first_account_link_works_once(db, client):
    link = accounts.first_account_link()
    client.get(link)
    assert sign_up(client, "first")
    assert accounts.first_account_link() is None
    assert APIClient().get(link).status_code == 409


@pytest.mark.parametrize("kind", ["first account", "invitation"])
def test_a_link_that_is_used_by_several_at_once_opens_one_account(transactional_db, monkeypatch, kind):
    link = accounts.first_account_link()
    if kind == "invitation":
        link = reverse("experiments:join", args=[members.invite(**Team.gather().by("owner"), role="viewer")[1]])
    names = ["first", "second", "third"]
    # Every form has passed the check at the door before any is saved.
    together, set_password = threading.Barrier(len(names)), User.set_password
    monkeypatch.setattr(User, "set_password", lambda *given: (together.wait(30), set_password(*given)))

    def attempt(name):
        (client := Client()).get(link)
        with closing(connection):
            return sign_up(client, name)

    with ThreadPoolExecutor(len(names)) as threads:
        assert len(list(filter(None, threads.map(attempt, names)))) == 1


def test_a_scoped_token_reaches_one_experiment_and_cannot_make_a_wider_one(team):
    other = Team.gather(title="Another")
    client = bearer(tokens.issue_token(user=team.analyst, name="notebook", experiment=team.experiment)[1])
    assert client.get(team.url("api:experiments:experiment")).status_code == 200
    assert client.get(other.url("api:experiments:experiment")).status_code == 404
    assert client.post(reverse("api:experiments:tokens"), {"name": "wider"}).status_code == 403


def test_a_revoked_token_stops_working(team):
    token, secret = tokens.issue_token(user=team.analyst, name="notebook")
    tokens.revoke_token(user=team.analyst, token_id=token.id)
    assert bearer(secret).get(reverse("api:experiments:account")).status_code == 401


def test_two_ledgers_share_no_id_for_the_same_person(team):
    def people_in(experiment):
        entries = [entry.as_json(private=False) for entry in chain.entries(experiment.id)]
        return {entry["actor"] for entry in entries} | {entry["facts"].get("member") for entry in entries} - {None}

    first, second = people_in(team.experiment), people_in(Team.gather(title="Another").experiment)
    assert len(first) == 4
    assert not first & second


def test_an_invited_newcomer_lands_in_the_experiment(team, client):
    client.get(reverse("experiments:join", args=[members.invite(**team.by("owner"), role="viewer")[1]]))
    answers = {"username": "newcomer", "password1": PASSWORD, "password2": PASSWORD}
    assert client.post(reverse("account_signup"), answers).url == team.url("evidence:home")
