import os
import shutil
import threading

import pytest
from django.core.cache import caches
from django.db import connection
from hypothesis import HealthCheck, settings
from playwright.sync_api import sync_playwright

settings.register_profile("foldlock", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("foldlock")

# Playwright's synchronous API keeps an event loop running, which Django takes for asynchronous code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"


@pytest.fixture
def team(db):
    from tests.team import Team

    for cache in caches.all():
        cache.clear()
    return Team.gather()


@pytest.fixture(scope="session")
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("Browser tests need chromium on PATH.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@pytest.fixture
def background_jobs(transactional_db):
    """Runs jobs beside the live server, for pages that wait for them."""
    from registry.jobs.running import run_queued

    stop = threading.Event()

    def keep_working():
        while not stop.wait(0.05):
            run_queued()
        connection.close()

    thread = threading.Thread(target=keep_working)
    thread.start()
    yield
    stop.set()
    thread.join()


@pytest.fixture
def browse(chromium, live_server):
    """`browse(user)` gives a signed-in page. A script error or a breach of the content policy fails the test."""
    from django.test import Client

    contexts, complaints = [], []

    def open_as(user=None, **options):
        options = {"viewport": {"width": 1280, "height": 860}, "base_url": live_server.url} | options
        contexts.append(context := chromium.new_context(**options))
        context.set_default_timeout(20_000)
        if user:
            (client := Client()).force_login(user)
            context.add_cookies([{"name": "sessionid", "value": client.session.session_key, "url": live_server.url}])
        page = context.new_page()
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and complaints.append(line.text))
        return page

    yield open_as
    for context in contexts:
        context.close()
    assert not complaints
