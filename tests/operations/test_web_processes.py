"""A server is several processes, and to its users and its operator it is one."""

import signal
import socket
import time

import httpx
import pytest
from django.core.cache import cache

from benchmarks.servers import wait_for
from benchmarks.site import Site
from foldlock.celery import app
from foldlock.operations import siblings
from tests.operations.installations import has_gone, tell
from tests.operations.sibling import send_and_count

pytestmark = pytest.mark.services

KEPT_OPEN = httpx.Limits(keepalive_expiry=None)


def connected_to_each(site, count, **options):
    """For each web process, a client whose connection it has taken, because the others were held still."""
    processes = wait_for(lambda: len(found := site.web_processes()) == count and found)
    clients = []
    for process in processes:
        others = [other for other in processes if other != process]
        clients.append(httpx.Client(base_url=site.url, trust_env=False, timeout=60, limits=KEPT_OPEN, **options))
        tell(others, signal.SIGSTOP)
        try:
            clients[-1].get("/healthz").raise_for_status()
        finally:
            tell(others, signal.SIGCONT)
    return clients


@pytest.fixture(params=[("embedded", 2), ("shared", 3)], ids=["embedded", "shared"])
def browsers(request):
    name, processes = request.param
    return connected_to_each(request.getfixturevalue(name).site, processes)


def test_guesses_at_a_password_are_counted_across_processes(browsers):
    shut = []
    for turn in range(6):
        browser = browsers[turn % len(browsers)]
        browser.get("/accounts/login/")
        guess = {"login": "owner", "password": "wrong", "csrfmiddlewaretoken": browser.cookies["csrftoken"]}
        shut.append("Too many failed" in browser.post("/accounts/login/", data=guess).text)
    assert shut == [False] * 5 + [True]


def test_api_calls_are_counted_across_processes(running):
    site = running(Site(FOLDLOCK_API_CALLS_PER_MINUTE="3"))
    clients = connected_to_each(site, 2, headers={"Authorization": f"Bearer {site.token('owner')}"})
    # The count starts afresh on the minute.
    wait_for(lambda: time.time() % 60 < 50)
    assert [client.get("/api/v1/account/").status_code for client in clients * 2] == [200, 200, 200, 429]


def test_without_redis_a_siblings_messages_and_counts_reach_the_first_process():
    with socket.create_server(("127.0.0.1", 0)) as listener, siblings.running(1, send_and_count, listener):
        assert wait_for(lambda: cache.get("heard"), seconds=60) == 42
    with app.connection_for_read() as broker:
        assert broker.SimpleQueue("relayed").get_nowait().headers["task"] == "from a sibling"


def test_a_web_process_that_is_killed_is_replaced(embedded):
    site = embedded.site
    connected_to_each(site, 2)
    (killed := site.web_processes()[1]).kill()
    wait_for(lambda: has_gone(killed))
    replacement = connected_to_each(site, 2, headers=embedded.api.headers)[1]
    assert replacement.get("/api/v1/account/").json()["username"] == "owner"
    assert "is being replaced" in site.log()


@pytest.mark.parametrize(("how", "status"), [(signal.SIGTERM, 0), (signal.SIGINT, 0), (signal.SIGKILL, -9)])
def test_no_process_outlives_the_server(running, how, status):
    site = running(Site())
    connected_to_each(site, 2)
    children = site.process.children()
    # Ctrl-C reaches them all.
    tell(children if how == signal.SIGINT else [], how)
    site.stop(how)
    wait_for(lambda: all(map(has_gone, children)), seconds=10)
    assert (site.process.returncode, site.answers()) == (status, False)
    assert "Traceback" not in site.log()
    assert "replaced" not in site.log()
