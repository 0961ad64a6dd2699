"""Working without a mouse, and keeping one's place."""

from playwright.sync_api import expect

from registry.runs.actions import start_run
from tests.stages.plans import ready
from tests.team import work


def test_an_error_summary_takes_focus_after_skipping_to_the_content(transactional_db, browse):
    page = browse()
    page.goto("/accounts/login/")
    for key in ("Tab", "Enter", "Tab", "x", "Tab", "Tab", "x", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("alert")).to_be_focused(timeout=10_000)
    assert "#" not in page.url


def test_focus_stays_put_when_a_job_ends(transactional_db, team, browse):
    ready(team)
    start_run(**team.by(), model="linear")
    page = browse(team.analyst)
    page.goto(team.url("runs:runs"))
    (tab := page.get_by_role("link", name="Fit a model")).focus()
    work()
    page.get_by_text("R² to beat").wait_for()
    expect(tab).to_be_focused(timeout=10_000)
    page.locator("svg.chart").first.wait_for()


def test_the_registers_keys_work_from_anywhere_but_a_field_unless_turned_off(transactional_db, team, browse):
    ready(team)
    page = browse(team.analyst)
    page.goto(team.url("predictors:register"))

    def focus_after(*keys):
        for key in keys:
            page.keyboard.press(key)
        return page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.tagName")

    assert focus_after("/", "e") == "Words to look for"
    page.reload()
    assert focus_after("ArrowDown", "ArrowDown") == "slope"
    page.reload()
    assert focus_after("e") == "SELECT"
    page.get_by_label("Use these keys anywhere").uncheck()
    page.reload()
    assert focus_after("e", "/") == "BODY"
