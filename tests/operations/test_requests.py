import errno
import json
import logging
import re
from ipaddress import ip_network

import pytest
from django.contrib.auth.decorators import login_not_required
from django.db import OperationalError
from django.http import HttpResponse
from django.test import Client
from django.urls import include, path

from foldlock.operations.logs import JsonLines
from tests.team import PASSWORD

SEALED = "sealed-cell-4711"
ERRORS = {"library": ValueError(SEALED), "disk": OSError(errno.ENOSPC, ""), "database": OperationalError()}


@login_not_required
def echo(request):
    return HttpResponse(f"{request.scheme} {request.META['REMOTE_ADDR']}")


@login_not_required
def fail(request, error, secret=""):
    if error == "library":
        raise RuntimeError(SEALED) from ERRORS[error]
    raise ERRORS[error]


urlpatterns = [
    path("echo", echo),
    path("fail/<error>/<secret>", fail),
    path("api/fail/<error>", fail),
    path("", include("foldlock.urls")),
]

pytestmark = [pytest.mark.urls(__name__), pytest.mark.django_db]


@pytest.fixture
def visitor():
    return Client(raise_request_exception=False)


@pytest.fixture
def log_lines():
    """What the operator would read, formatted as each line is logged."""
    lines, handler = [], logging.Handler()
    handler.emit = lambda record: lines.append(json.loads(JsonLines().format(record)))
    logger = logging.getLogger("foldlock")
    level = logger.level
    logger.setLevel("INFO")
    logging.root.addHandler(handler)
    yield lines
    logging.root.removeHandler(handler)
    logger.setLevel(level)


@pytest.mark.parametrize(
    ("peer", "forwarded", "seen"),
    [
        ("203.0.113.9", "198.51.100.1", "http 203.0.113.9"),
        ("10.0.0.1", "198.51.100.1", "https 198.51.100.1"),
        ("10.0.0.1", "192.0.2.66, 198.51.100.1", "https 198.51.100.1"),
        ("10.0.0.1", "198.51.100.1, 10.0.0.2", "https 198.51.100.1"),
        ("::ffff:10.0.0.1", "2001:db8::1", "https 2001:db8::1"),
        ("10.0.0.1", "198.51.100.1, nonsense", "https 10.0.0.1"),
    ],
)
def test_only_a_configured_proxy_is_believed(client, settings, peer, forwarded, seen):
    settings.TRUSTED_PROXIES = [ip_network("10.0.0.0/24")]
    headers = {"X-Forwarded-For": forwarded, "X-Forwarded-Proto": "https"}
    assert client.get("/echo", REMOTE_ADDR=peer, headers=headers).text == seen


def test_a_failed_request_is_logged_under_its_id_without_error_text_or_secret_path(visitor, log_lines):
    response = visitor.get("/fail/library/invitation-secret")
    failure, answer = log_lines
    assert failure["request_id"] == answer["request_id"] == response["X-Request-ID"]
    assert [error["type"] for error in failure["exceptions"]] == ["RuntimeError", "ValueError"]
    assert (answer["route"], answer["status"]) == ("fail/<error>/<secret>", 500)
    assert not re.search(f"{SEALED}|invitation-secret", json.dumps(log_lines) + response.text)


@pytest.mark.parametrize(("error", "status", "words"), [("disk", 507, "disk is full"), ("database", 503, "Try again")])
def test_an_outage_is_explained_on_a_page_and_in_the_api(visitor, error, status, words):
    page, answer = visitor.get(f"/fail/{error}/x"), visitor.get(f"/api/fail/{error}")
    assert (page.status_code, answer.status_code) == (status, status)
    assert words in page.text
    assert words in answer.json()["detail"]


def test_health_and_readiness_need_no_sign_in(client):
    assert client.get("/healthz").json() == {"status": "ok"}
    assert client.get("/readyz").json()["status"] == "ok"


def test_readiness_names_the_part_that_fails(client, settings, tmp_path):
    settings.FILE_UPLOAD_TEMP_DIR = tmp_path / "gone"
    response = client.get("/readyz")
    assert (response.status_code, response.json()["disk"], response.json()["database"]) == (503, False, True)


def test_pages_allow_nothing_inline_or_from_elsewhere(client):
    policy = client.get("/accounts/login/")["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert not re.search(r"unsafe|http|\*", policy)


def test_api_calls_are_limited_for_each_person(team, settings, monkeypatch):
    settings.API_CALLS_PER_MINUTE = 2
    monkeypatch.setattr("foldlock.operations.throttling.time", lambda: 1_800_000_015)
    api = team.api("analyst")
    answers = [api.get("/api/v1/experiments/") for _ in range(3)]
    assert ([answer.status_code for answer in answers], answers[-1]["Retry-After"]) == ([200, 200, 429], "45")
    assert team.api("owner").get("/api/v1/experiments/").status_code == 200


def test_guessing_at_a_password_shuts_sign_in_for_a_while(team, client):
    for password in ["wrong"] * 5 + [PASSWORD]:
        page = client.post("/accounts/login/", {"login": "viewer", "password": password})
    assert "Too many failed" in page.text
