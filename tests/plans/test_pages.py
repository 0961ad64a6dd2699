import re

import pytest
from markdown_it import MarkdownIt

from predictors.markdown import escaped
from registry.plans import documents
from registry.plans.frozen import latest_plan
from tests.stages.plans import REASONS, amend, draft, freeze, ready


def as_posted(form):
    return {field.name: field.value() for field in form if field.value() is not None}


def test_accepting_every_proposal_takes_no_typing(team):
    ready(team)
    pages = team.pages()
    checksum = pages.get(team.url("plans:plan"), follow=True).context["following"].checksum
    pages.post(team.url("plans:check"), {"checksum": checksum})
    proposal = team.experiment.proposals.get(kind="plan")
    assert "Stop or redesign conditions" in team.pages("reviewer").get(proposal.get_absolute_url()).text
    team.approve(proposal)
    assert "In force" in team.pages("viewer").get(team.url("plans:plan")).text


def test_saving_the_editor_untouched_is_no_change(team):
    freeze(team, candidates=["XGBoost", "linear"], tuning="One line\nand another", secondary_metrics=["r2", "rmse"])
    pages = team.pages()
    posted = as_posted(pages.get(team.url("plans:edit")).context["form"])
    posted |= {"candidates": ["linear"], "tuning": "One line\r\nand another", "secondary_metrics": ["rmse", "r2"]}
    assert pages.post(team.url("plans:edit"), posted).status_code == 302
    assert team.experiment.plan_drafts.count() == 1


def test_a_refused_draft_keeps_what_was_typed(team):
    team.describe()
    posted = as_posted(team.pages().get(team.url("plans:edit")).context["form"])
    page = team.pages().post(team.url("plans:edit"), posted | {"baseline": "threshold", "tuning": "A long afternoon"})
    assert "name of a column" in page.text
    assert "A long afternoon" in page.text


def test_the_api_freezes_amends_and_compares(team):
    ready(team)
    api = team.api()
    for changes, reasons in (({"version": 0, "budget": 5}, {}), ({"version": 1, "budget": 6}, REASONS)):
        assert api.patch(team.url("api:plans:draft"), changes).status_code == 200
        assert api.get(team.url("api:plans:plan")).json()["blockers"] == []
        team.approve(team.experiment.proposals.get(id=api.post(team.url("api:plans:submit"), reasons).json()["id"]))
    changes = api.get(team.url("api:plans:compare"), {"before": 2, "after": 1}).json()["changes"]
    assert [(change["before"], change["after"]) for change in changes] == [("6", "5")]
    assert "A better idea" in api.get(team.url("api:plans:markdown", 2)).text
    assert len(api.get(team.url("api:plans:version", 2)).json()["sections"]) == 16


def test_an_anonymous_plan_names_nobody(team):
    freeze(team)
    amend(team, budget=3)
    assert "reviewer" in documents.as_markdown(latest_plan(team.experiment))
    assert not re.search("reviewer|analyst", documents.as_markdown(latest_plan(team.experiment), anonymous=True))


@pytest.mark.parametrize(
    "text",
    ["<img src=x>", "[a](http://b.c)", "x\n# Results", "x\n===", "x\n\n- a\n1. b", "`a` *b* _c_ &amp; \\", "a|b\n-|-"],
)
def test_typed_text_stays_text_in_markdown(text):
    paragraph, inline, _ = MarkdownIt().enable("table").parse(escaped(text))
    assert paragraph.type == "paragraph_open"
    assert "".join(token.content or "\n" for token in inline.children) == text.replace("\n\n", "\n")


def test_a_stale_editor_takes_up_the_boxes_that_someone_else_ticked(team):
    team.describe()
    draft(team, budget=5)
    posted = as_posted(team.pages().get(team.url("plans:edit")).context["form"])
    draft(team, who="owner", secondary_metrics=["bias"])
    form = team.pages().post(team.url("plans:edit"), posted | {"budget": 6}).context["form"]
    assert (form["secondary_metrics"].value(), form["budget"].value()) == (["bias"], "6")


def test_the_api_sets_a_threshold_baseline(team):
    team.describe()
    changes = {"version": 0, "baseline": "threshold", "baseline_settings": {"column": "ndvi", "at": 0.5}}
    assert (
        team.api().patch(team.url("api:plans:draft"), changes).json()["baseline_settings"]
        == changes["baseline_settings"]
    )
    assert (
        team.api().patch(team.url("api:plans:draft"), {"version": 1, "baseline": "mean"}).json()["baseline_settings"]
        == {}
    )
