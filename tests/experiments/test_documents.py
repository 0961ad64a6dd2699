import pytest
from django.urls import reverse

from registry.experiments import actions
from registry.experiments.refusals import Forbidden
from registry.experiments.steps import target_step, task_step
from registry.ledger import chain


def test_an_experiment_starts_with_its_claim_its_owner_and_a_ledger(team):
    answer = team.api("analyst").post(reverse("api:experiments:experiments"), {"title": "Quakes", "claim": "future"})
    assert (answer.status_code, answer.json()["claim"], answer.json()["role"]) == (201, "future", "owner")
    assert chain.verify(answer.json()["id"]).entries == 3


def test_an_outsider_gets_404_from_pages_and_a_problem_from_the_api(team):
    assert team.pages("outsider").get(team.url("experiments:task-card")).status_code == 404
    answer = team.api("outsider").get(team.url("api:experiments:task-card"))
    assert (answer.status_code, answer["Content-Type"]) == (404, "application/problem+json")


def test_a_reviewer_cannot_write(team):
    with pytest.raises(Forbidden):
        actions.save_task_card(**team.by("reviewer"), based_on=1, changes={"row": "A plot"})


def test_each_save_is_a_new_version_and_an_unchanged_save_is_none(team):
    for _ in range(2):
        card = actions.save_task_card(
            **team.by(), based_on=team.experiment.task_card().number, changes={"row": "A plot"}
        )
    assert (card.number, team.experiment.task_cards.get(number=1).row) == (2, "")


def test_a_stale_form_shows_both_versions_and_loses_no_text(team):
    actions.save_task_card(**team.by("owner"), based_on=1, changes={"row": "Theirs", "use": "Their other edit"})
    page = team.pages().post(team.url("experiments:task-card"), {"version": 1, "claim": "new-group", "row": "Mine"})
    form = page.context["form"]
    assert team.experiment.task_card().row == "Theirs"
    assert "Theirs" in page.text
    assert (form["row"].value(), form["use"].value(), form["version"].value()) == ("Mine", "Their other edit", 2)


def test_an_api_write_that_names_no_version_fills_blanks_but_replaces_nothing(team):
    url = team.url("api:experiments:contract")
    assert team.api().patch(url, {"name": "height"}).status_code == 200
    assert team.api("owner").patch(url, {"unit": "cm"}).status_code == 200
    refused = team.api("owner").patch(url, {"name": "depth"}).json()
    assert (refused["status"], refused["differences"][0]["before"], refused["version"]) == (409, "height", 2)


@pytest.mark.parametrize("changes", [{"minimum": 5, "maximum": 1}, {"maturity": -1}, {"minimum": "NaN"}, {"type": "x"}])
def test_an_impossible_contract_is_refused(team, changes):
    assert team.api().patch(team.url("api:experiments:contract"), changes).status_code == 400
    assert not team.experiment.contracts.exists()


def test_only_the_starred_answers_block_the_freeze(team):
    assert task_step(team.experiment).blockers
    team.describe(type="binary")
    assert not task_step(team.experiment).blockers
    assert "positive class" in target_step(team.experiment).blockers[0].text


def test_a_mistyped_field_is_refused_rather_than_lost(team):
    answer = team.api().patch(team.url("api:experiments:task-card"), {"decison": "Which to mow", "row": "A visit"})
    assert answer.status_code == 400
    assert answer.json()["reasons"][0].startswith("decison: There is no such field. The fields are: version, ")
    assert team.experiment.task_card().row == ""
