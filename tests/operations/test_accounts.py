import html
import re
import socket
import sys

import httpx
import pytest
from click.testing import CliRunner
from django.core.cache import cache
from rest_framework.test import APIClient

from benchmarks.operations_crowd import signed_in
from benchmarks.servers import Server
from benchmarks.site import Site, body, new_experiment
from foldlock.cli import main

NEW_PASSWORD = "another long test password"


def foldlock(*arguments):
    return CliRunner().invoke(main, arguments)


def api_status(token):
    return APIClient().get("/api/v1/experiments/", headers={"Authorization": f"Bearer {token}"}).status_code


def choose_password(client, text):
    form = client.get(re.search(r"/accounts/password/reset/key/\S+", text)[0], follow=True)
    return client.post(form.request["PATH_INFO"], {"password1": NEW_PASSWORD, "password2": NEW_PASSWORD})


def signs_in(client, name):
    cache.clear()
    client.post("/accounts/login/", {"login": name, "password": NEW_PASSWORD})
    return "_auth_user_id" in client.session


def test_a_new_account_gets_a_token_on_the_last_line_and_a_link_for_its_password(db, client):
    output = foldlock("user", "add", "owner", "--token").output
    assert api_status(output.splitlines()[-1]) == 200
    choose_password(client, output)
    assert signs_in(client, "owner")


@pytest.mark.parametrize("arguments", [("add", "OWNER"), ("add", "two words"), ("reset", "nobody")])
def test_an_unusable_name_gets_a_message(team, arguments):
    result = foldlock("user", *arguments)
    assert (result.exit_code, result.output[:6]) == (2, "Error:")


def test_a_deactivated_account_loses_its_tokens_until_that_is_undone(db):
    token = foldlock("user", "add", "owner", "--token").output.splitlines()[-1]
    foldlock("user", "deactivate", "owner")
    assert api_status(token) == 401
    foldlock("user", "deactivate", "owner", "--undo")
    assert api_status(token) == 200


def test_a_forgotten_password_is_reset_by_an_email_that_works_once(team, client, mailoutbox, settings):
    client.post("/accounts/password/reset/", {"email": "analyst@example.org"})
    assert mailoutbox == []
    settings.EMAIL_ENABLED = True
    client.post("/accounts/password/reset/", {"email": "analyst@example.org"})
    assert choose_password(client, mailoutbox[0].body).status_code == 302
    assert choose_password(client, mailoutbox[0].body).context["token_fail"]
    assert signs_in(client, "analyst@example.org")


def test_a_mail_server_that_is_away_gives_no_account_away(team, client, settings, caplog):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings.EMAIL_ENABLED = True
        settings.MAILERS = {"default": {"OPTIONS": {"host": "127.0.0.1", "port": closed.getsockname()[1]}}}
        answers = [
            client.post("/accounts/password/reset/", {"email": f"{name}@example.org"}) for name in ("analyst", "x")
        ]
    assert [answer.status_code for answer in answers] == [302, 302]
    assert caplog.messages == ["The mail server did not take a message"]


def test_the_account_pages_use_the_sites_own_words(team, client, settings):
    assert "Keep me signed in" in client.get("/accounts/login/").text
    assert "Current password" in team.pages().get("/accounts/password/change/").text
    assert "An address is optional" in team.pages().get("/accounts/email/").text
    assert "This server sends no email" in client.get("/accounts/password/reset/").text
    settings.EMAIL_ENABLED = True
    assert "Send the link" in client.get("/accounts/password/reset/").text


class Provider(Server):
    def command(self):
        return [sys.executable, "-m", "oidc_provider_mock", "--host", "127.0.0.1", "--port", str(self.port)]


@pytest.fixture
def provider(running):
    return running(Provider())


@pytest.fixture
def start_site(running, provider):
    client = {"FOLDLOCK_OIDC_CLIENT_ID": "foldlock", "FOLDLOCK_OIDC_CLIENT_SECRET": "test"}
    return lambda **more: running(Site(FOLDLOCK_OIDC_URL=f"http://127.0.0.1:{provider.port}", **client, **more))


def submit(browser, page, **fields):
    return browser.post(page.url, data={"csrfmiddlewaretoken": browser.cookies["csrftoken"], **fields})


def new_browser(site):
    return httpx.Client(base_url=site.url, follow_redirects=True, trust_env=False)


def press_the_providers_button(browser, page):
    action, form = re.search(r'action="(/accounts/oidc/sso/login/[^"]*)"(.*?)</form>', page.text, re.S).groups()
    return browser.post(html.unescape(action), data=dict(re.findall(r'name="(\w+)" value="([^"]*)"', form)))


def through_provider(site, subject, start="/", browser=None):
    """The browser, which is a new one unless given, and the page at which it arrives."""
    browser = browser or new_browser(site)
    provider = press_the_providers_button(browser, page := browser.get(start))
    assert f"127.0.0.1:{provider.url.port}" in page.headers["Content-Security-Policy"]
    return browser, browser.post(provider.url, data={"sub": subject})


@pytest.mark.services
def test_someone_known_to_the_provider_signs_up_once_and_then_signs_in(start_site):
    site = start_site(FOLDLOCK_OIDC_SIGN_UP="on")
    submit(*through_provider(site, "analyst@example.org"), username="analyst")
    _, page = through_provider(site, "analyst@example.org", "/account/")
    assert "You are analyst" in page.text


@pytest.mark.services
def test_by_default_the_provider_opens_one_account_for_each_invitation(start_site):
    site = start_site()
    api = site.api("owner")
    link = body(api.post(f"{new_experiment(api)}/invitations/", json={"role": "analyst"}))["link"]
    admitted = []
    for name, start in [("outsider", "/"), ("analyst", link), ("latecomer", link)]:
        (browser := new_browser(site)).get(start)
        through_provider(site, f"{name}@example.org", browser=browser)
        submit(browser, browser.get("/accounts/3rdparty/signup/"), username=name)
        admitted.append(browser.get("/api/v1/account/").is_success)
    assert admitted == [False, True, False]


@pytest.mark.services
def test_an_invitation_leads_through_the_provider_into_the_experiment(start_site):
    api = (site := start_site()).api("owner")
    link = body(api.post(f"{(experiment := new_experiment(api))}/invitations/", json={"role": "analyst"}))["link"]
    browser, page = through_provider(site, "analyst@example.org", link)
    arrival = submit(browser, page, username="analyst")
    assert (arrival.status_code, arrival.url.path) == (200, f"/{experiment}/")


@pytest.mark.services
def test_someone_with_an_account_finds_the_way_to_link_it(start_site):
    [browser] = signed_in(site := start_site(), ["analyst"])
    browser.follow_redirects = True
    linking = re.search(r'href="([^"]+)">Link or unlink', browser.get("/account/").text)[1]
    through_provider(site, "analyst@example.org", linking, browser)
    browser, _ = through_provider(site, "analyst@example.org")
    assert body(browser.get("/api/v1/account/"))["username"] == "analyst"


@pytest.mark.services
def test_a_provider_that_fails_is_logged_and_one_that_is_away_is_named(start_site, provider):
    browser = new_browser(site := start_site())
    assert "did not work" in browser.get("/accounts/oidc/sso/login/callback/?error=server_error").text
    assert "A sign-in through the provider failed" in site.log()
    provider.stop()
    page = press_the_providers_button(browser, browser.get("/"))
    assert (page.status_code, "sign-in is not answering" in page.text) == (503, True)
