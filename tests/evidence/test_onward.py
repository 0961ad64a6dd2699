"""One finished step leads to the next."""

from django.urls import reverse

from audit import status
from audit.steps import audit_step
from registry.experiments.actions import save_contract
from registry.plans.frozen import latest_plan
from registry.plans.gate import NextPlan, open_proposal
from tests.stages.plans import draft, ready
from tests.team import work

TASK = {"decision": "Which to mow", "row": "One plot", "prediction_time": "In June"}


def landing(response):
    return response.request["PATH_INFO"]


def send_plan(team, checksum, *candidates):
    answers = {"checksum": checksum, "with_candidates": "", "candidates": candidates}
    return team.pages().post(team.url("plans:check"), answers, follow=True)


def test_a_new_experiment_whose_task_is_described_opens_at_the_upload(team):
    answers = {"title": "Oats", "claim": "new-row", **TASK}
    assert landing(team.pages().post(reverse("experiments:new"), answers, follow=True)).endswith("/table/upload/")


def test_a_new_experiment_whose_task_can_wait_opens_at_the_overview(team):
    response = team.pages().post(reverse("experiments:new"), {"title": "Oats", "claim": "new-row"}, follow=True)
    assert "Your next step" in response.text


def test_someone_who_cannot_take_the_next_step_gets_the_overview(team):
    assert team.pages("analyst").get(team.url("evidence:next")).url == team.url("experiments:task-card")
    assert team.pages("viewer").get(team.url("evidence:next")).url == team.url("evidence:home")


def test_the_next_step_waits_for_the_audit(team):
    ready(team)
    pages = team.pages()
    save_contract(**team.by(), based_on=team.experiment.contract().number, changes={"minimum": -50})
    assert "The audit is running" in pages.get(team.url("evidence:next")).text
    work()
    assert pages.get(team.url("evidence:next")).url == team.url("plans:check")


def test_models_ticked_beside_the_plan_are_sent_with_it(team):
    ready(team)
    send_plan(team, NextPlan(team.experiment).checksum, "tree", "linear")
    team.approve(open_proposal(team.experiment))
    assert latest_plan(team.experiment).choices["candidates"] == ["tree", "linear"]


def test_ticking_a_model_does_not_send_a_plan_that_changed_unseen(team):
    ready(team)
    seen = NextPlan(team.experiment).checksum
    draft(team, "owner", budget=3)
    assert "There is a problem" in send_plan(team, seen, "tree").text
    assert open_proposal(team.experiment) is None


def test_an_audit_that_ends_while_the_steps_are_read_is_not_taken_for_stalled(team, monkeypatch):
    ready(team)
    save_contract(**team.by(), based_on=team.experiment.contract().number, changes={"minimum": -50})
    look = status.current_audit

    def look_and_then_finish(experiment):
        monkeypatch.setattr(status, "current_audit", look)
        found = look(experiment)
        work()
        return found

    monkeypatch.setattr(status, "current_audit", look_and_then_finish)
    assert [blocker.text for blocker in audit_step(team.experiment).blockers] == ["The audit is running."]
