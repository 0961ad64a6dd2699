"""Every page that the URL configuration holds, in light and dark and at the width of a phone."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.urls import reverse

from tests.proofs.routes import addresses, routes
from tests.proofs.scenes import Scene
from tests.team import Team

WCAG_22_AA = {"type": "tag", "values": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]}
#: The only rules whose outcome a change of colours can alter.
COLOUR_RULES = {"type": "rule", "values": ["color-contrast", "link-in-text-block"]}
DESK, PHONE = {"width": 1280, "height": 860}, {"width": 360, "height": 740}
AXE = Axe()

pytestmark = pytest.mark.services


def violations(page, rules):
    found = AXE.run(page, options={"runOnly": rules, "resultTypes": ["violations"]}).response["violations"]
    return [f"{rule['id']} at {rule['nodes'][0]['target']}" for rule in found]


def faults_of(page):
    """Of the page as it stands, with all that is folded away laid open."""
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    # Axe passes over text on a gradient, and the sign that something scrolls is one.
    page.evaluate("document.querySelectorAll('.scroll, .menu ul').forEach(it => it.style.backgroundImage = 'none')")
    found = violations(page, WCAG_22_AA)
    page.emulate_media(color_scheme="dark")
    found += [f"in dark: {fault}" for fault in violations(page, COLOUR_RULES)]
    page.set_viewport_size(PHONE)
    if excess := page.evaluate("document.documentElement.scrollWidth - innerWidth"):
        found.append(f"scrolls {excess} px sideways on a phone")
    page.emulate_media(color_scheme="light")
    page.set_viewport_size(DESK)
    return found


def faults_at(page, urls):
    return {url: faults for url in urls if page.goto(url) and (faults := faults_of(page))}


def whole_pages(client, candidates):
    """Leaves out downloads, redirects, fragments and what only takes a POST."""
    answers = {address.url: client.get(address.url) for address in candidates}
    return [url for url, answer in answers.items() if answer.status_code == 200 and is_document(answer)]


def is_document(answer):
    return not answer.streaming and answer.content.lstrip().lower().startswith(b"<!doctype html")


@pytest.fixture
def scene(transactional_db):
    return Scene(Team.gather())


@pytest.fixture
def calm(browse):
    """Colours are measured at once, so they must not be fading."""
    return lambda user=None: browse(user, reduced_motion="reduce", viewport=DESK)


PAGES = [route for route in routes() if not route.is_api]
WITHOUT_RECORDS = [route for route in PAGES if set(route.arguments) <= {"experiment_id"}]


@pytest.mark.parametrize(("stage", "among", "fewest"), [("uploaded", WITHOUT_RECORDS, 20), ("scored", PAGES, 60)])
def test_every_page_is_accessible(scene, calm, stage, among, fewest):
    urls = whole_pages(scene.team.pages("owner"), addresses(getattr(scene, stage)(), among))
    assert len(urls) >= fewest
    assert faults_at(calm(scene.team.owner), urls) == {}


def test_the_pages_of_a_release_in_progress_are_accessible(scene, calm):
    team = scene.opened().team
    urls = [team.url(name) for name in ("release:final-test", "release:check", "release:request")]
    assert faults_at(calm(team.analyst), urls) == {}
    assert faults_at(calm(team.reviewer), [reverse("reviews:inbox")]) == {}


def test_the_way_in_is_accessible(scene, calm):
    page = calm()
    joining = reverse("experiments:join", args=[scene.uploaded().invitation])
    urls = [reverse("account_signup"), joining, reverse("account_signup"), "/no-such-page/", reverse("account_login")]
    assert faults_at(page, urls) == {}
    page.locator("[name=login]").fill("nobody")
    page.get_by_label("Password").fill("not a password")
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("alert").wait_for()
    assert faults_of(page) == []


def test_the_account_pages_are_accessible(scene, calm, settings):
    settings.EMAIL_ENABLED = True
    pages = ("email", "password/change", "password/reset", "password/reset/key/1-old", "confirm-email/old", "3rdparty")
    assert faults_at(calm(scene.team.owner), [f"/accounts/{page}/" for page in pages]) == {}


def test_a_fault_would_be_noticed(scene, calm):
    page = calm()
    page.set_content("<html lang=en><title>x</title><input><pre>" + "wide" * 99)
    assert [fault.split()[0] for fault in faults_of(page)] == ["label", "scrolls"]
