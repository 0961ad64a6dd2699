"""Forms neither lose what was entered nor show what is no longer true."""

from registry.plans.drafts import current_draft
from tests.stages.plans import ready
from tests.team import plots


def test_ticked_models_survive_changing_another_section_even_without_scripts(transactional_db, team, browse):
    ready(team)
    page = browse(team.analyst, java_script_enabled=False)
    page.goto(team.url("plans:check"))
    page.get_by_label("Decision tree").check()
    page.keyboard.press("Enter")
    ticked = [box.get_attribute("value") for box in page.locator("[name=candidates]:checked").all()]
    page.get_by_role("button", name="Change").first.click()
    page.wait_for_url(f"**{team.url('experiments:contract')}#section-1")
    assert current_draft(team.experiment).candidates == ticked
    assert not team.experiment.proposals.open()


def test_a_preview_gives_way_to_an_error(transactional_db, team, browse):
    team.upload([{name: row[name] for name in ("group", "ndvi", "target")} for row in plots()])
    page = browse(team.analyst)
    page.goto(team.url("folds:reserve"))
    page.locator("[name=percent]").fill("200")
    page.keyboard.press("Tab")
    assert "less than or equal to" in page.locator("#preview .notice").inner_text()
