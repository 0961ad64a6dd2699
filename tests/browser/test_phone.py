"""What matters most on a page can be read at 375 px without scrolling sideways."""

from tests.stages import release
from tests.stages.plans import freeze
from tests.stages.runs import run_candidate

PHONE = {"width": 375, "height": 740}
SMALLEST_TEXT = """charts => Math.min(...charts.flatMap(chart => [...chart.querySelectorAll("text")].map(
  text => parseFloat(getComputedStyle(text).fontSize) * chart.getScreenCTM().a)))"""
PAPER = "getComputedStyle(document.body).backgroundColor"


def is_in_view(part):
    box = part.first.bounding_box()
    return box["x"] >= 0 and box["x"] + box["width"] <= PHONE["width"]


def test_a_scored_experiment_on_a_phone(transactional_db, team, browse):
    freeze(team)
    run_candidate(team)
    release.score(team)
    page = browse(team.owner, viewport=PHONE)

    page.goto(team.url("runs:runs"))
    assert is_in_view(page.locator("th", has_text="Validation"))
    assert is_in_view(page.get_by_role("link", name="Validation ladder"))
    assert is_in_view(page.locator(".menu [aria-current]"))
    for strip in (".scroll", ".menu ul"):
        assert "gradient" in page.locator(strip).first.evaluate("strip => getComputedStyle(strip).backgroundImage")

    for name in ("runs:runs", "tables:table"):
        page.goto(team.url(name))
        page.locator("svg.chart").first.wait_for()
        assert page.locator("svg.chart").evaluate_all(SMALLEST_TEXT) >= 11

    page.goto(team.url("tables:roles"))
    assert is_in_view(page.get_by_label("Role of ndvi"))

    page.goto(team.url("predictors:register"))
    assert is_in_view(page.locator(".register .tag"))

    page.goto(team.url("evidence:history"))
    assert page.locator("td.text").first.bounding_box()["width"] > 300
    assert page.locator("label:has([name=actor])").bounding_box()["height"] < 60

    page.goto(team.url("evidence:report"))
    assert is_in_view(page.locator("th", has_text="Gain"))
    assert page.locator("dd").first.bounding_box()["width"] > 300
    assert page.get_by_role("button", name="Print").is_visible()
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(PAPER) == "rgb(18, 22, 27)"
    page.emulate_media(media="print")
    assert page.evaluate(PAPER) == "rgb(255, 255, 255)"
