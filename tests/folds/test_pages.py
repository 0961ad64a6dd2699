from playwright.sync_api import expect

from registry.folds.registries import latest_registry
from registry.jobs.models import Job
from tests.stages.folds import reserve, save_folds
from tests.stages.tables import propose
from tests.team import Team, as_file, plots, work


def test_each_page_says_what_comes_first(team):
    pages = team.pages()
    assert all(
        "no table to divide" in pages.get(team.url(f"folds:{name}")).text for name in ("folds", "reserve", "design")
    )
    team.upload()
    assert "until the final test is reserved" in pages.get(team.url("folds:design")).text
    reserve(team)
    assert "cannot be drawn again" in pages.get(team.url("folds:reserve")).text


def test_a_preview_works_without_scripts_and_reuses_its_job(team):
    team.upload()
    reserve(team)
    pages, form = team.pages(), {"preview": "yes", "strategy": "random"}
    pages.post(team.url("folds:design"), form)
    work()
    assert "do not test your claim" in pages.post(team.url("folds:design"), form).text
    assert (Job.objects.filter(name="preview-folds").count(), latest_registry(team.experiment)) == (1, None)


def test_a_design_that_its_job_refuses_is_still_in_the_form(team):
    team.upload()
    reserve(team)
    pages = team.pages()
    pages.post(team.url("folds:design"), {"shares": ["event"], "folds": 31})
    work()
    assert "at most 30 folds" in pages.get(team.url("folds:folds")).text
    assert pages.get(team.url("folds:design")).context["form"]["folds"].value() == 31
    save_folds(team)
    assert "at most 30 folds" not in pages.get(team.url("folds:folds")).text


def test_a_fold_file_without_folds_names_the_missing_column(team):
    team.upload()
    reserve(team)
    response = team.pages().post(team.url("folds:design"), {"import": "yes", "file": as_file("id,part\n1,2\n")})
    assert "needs a column called outer_fold or fold" in response.text


def test_only_those_who_may_see_rows_see_the_map(team):
    team.upload([row | {"x": n % 11, "y": n // 11} for n, row in enumerate(plots())], roles={"x": "x", "y": "y"})
    reserve(team)
    save_folds(team)
    assert ["on the map" in team.pages(who).get(team.url("folds:folds")).text for who in ("analyst", "viewer")] == [
        True,
        False,
    ]


def test_one_screen_previews_and_reserves_the_test_and_saves_the_folds(request, transactional_db, browse):
    team = Team.gather()
    team.upload([{name: value for name, value in row.items() if name not in ("partition", "fold")} for row in plots()])
    request.getfixturevalue("background_jobs")
    page = browse(team.analyst)
    page.goto(team.url("folds:reserve"))
    expect(page.get_by_role("row", name="Final test 24 8")).to_be_visible(timeout=20_000)
    page.get_by_label("Share of the rows").fill("25")
    page.keyboard.press("Enter")
    expect(page.get_by_role("row", name="Final test 30 10")).to_be_visible(timeout=20_000)
    page.get_by_role("button", name="Reserve the final test").click()
    expect(page.get_by_text("30 rows were reserved")).to_be_visible(timeout=20_000)
    assert "Whole groups; 5 folds." in team.pages().get(team.url("folds:folds")).text


def test_someone_sent_to_replace_the_tables_own_folds_is_not_offered_them_again(team):
    team.upload()
    reserve(team)
    offered = [team.pages().get(team.url("folds:design") + query).context["form"] for query in ("", "?afresh")]
    assert [form["strategy"].value() for form in offered] == ["imported", ""]


def test_reserving_warns_of_open_repairs_and_of_a_file_that_was_divided_elsewhere(team):
    team.upload()
    assert team.pages().get(team.url("folds:reserve")).context["cautions"] == []
    propose(team, "exclude", keys=[1], reason="outside_domain")
    (earlier := Team.gather()).upload()
    reserve(earlier)
    page = team.pages().get(team.url("folds:reserve")).text
    assert ("1 decision waits for review" in page, "has divided this same file" in page) == (True, True)


def test_a_tables_own_folds_are_not_the_default_when_they_cross_the_claim(team):
    team.upload([row | {"fold": row["fold"] and at % 3 + 1} for at, row in enumerate(plots())])
    pages = team.pages()
    pages.post(team.url("folds:reserve"), {"strategy": "imported", "validation": "folds"})
    work()
    assert latest_registry(team.experiment).design["strategy"] == "group"
    assert pages.get(team.url("folds:design")).context["form"]["strategy"].value() == ""
    save_folds(team, strategy="imported")
    assert "train and validate on the same group" in pages.get(team.url("folds:folds")).text
