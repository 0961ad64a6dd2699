import pytest
from django.db import IntegrityError, transaction

from registry.core.errors import InputError
from registry.core.hashing import checksum
from registry.experiments import actions as experiments
from registry.experiments.refusals import Blocked, Forbidden
from registry.experiments.versions import Stale
from registry.ledger.chain import entries
from registry.plans import actions, documents
from registry.plans.drafts import current_draft
from registry.plans.frozen import latest_plan
from registry.plans.gate import NextPlan
from registry.plans.steps import plan_step
from tests.stages.plans import draft, freeze, ready


@pytest.mark.parametrize("task", ["regression", "binary", "multiclass"])
def test_the_proposal_answers_every_starred_question(team, task):
    team.describe(type=task)
    assert current_draft(team.experiment).unanswered() == []
    assert draft(team, seed=1).number == 1


def test_a_forecast_is_measured_against_persistence(team):
    team.describe()
    experiments.save_task_card(**team.by(), based_on=2, changes={"claim": "future", "horizon": 7.0})
    proposed = current_draft(team.experiment)
    assert (proposed.baseline, proposed.baseline_settings) == ("persistence", {"horizon": 7})


def test_a_stale_draft_is_refused_with_both_versions(team):
    team.describe()
    draft(team, budget=5)
    with pytest.raises(Stale) as refusal:
        actions.save_draft(**team.by("owner"), based_on=0, changes={"budget": 9})
    assert [(change.before, change.after) for change in refusal.value.differences] == [(5, 9)]


def test_choices_must_fit_the_target_and_the_table(team):
    team.describe()
    team.upload()
    for choice, cause in [
        ({"metric": "roc-auc"}, "not a metric for a regression target"),
        ({"baseline": "threshold"}, "name of a column"),
        ({"baseline": "threshold", "baseline_settings": {"column": "target"}}, "holds labels"),
        ({"candidates": ["logistic"]}, "not a candidate"),
        ({"subgroups": ["Target"]}, "holds labels"),
        ({"subgroups": ["region"]}, "no column"),
        ({"opens_on": "1/2/2030"}, "year-month-day"),
    ]:
        with pytest.raises(InputError, match=cause):
            draft(team, **choice)
    assert not team.experiment.plan_drafts.exists()


def test_every_blocker_links_to_a_page(team):
    blockers = NextPlan(team.experiment).blockers
    assert len(blockers) >= 5
    assert {team.pages().get(blocker.url, follow=True).status_code for blocker in blockers} == {200}
    with pytest.raises(Blocked, match="task card still needs"):
        actions.submit_plan(**team.by())


def test_a_frozen_plan_is_the_one_that_the_ledger_names_and_cannot_change(team):
    plan = freeze(team)
    assert entries(team.experiment.id).get(kind="plan.frozen").facts["checksum"] == checksum(plan.content)
    assert (plan.stage, plan.feature_sets) == ("before-models", {"primary": ["ndvi", "slope", "soil"]})
    assert [section.number for section in documents.sections(plan)] == list(range(1, 17))
    assert not plan_step(team.experiment).blockers
    with pytest.raises(IntegrityError), transaction.atomic():
        team.experiment.plans.update(content={})


def test_a_change_to_a_pinned_part_voids_the_pending_approval(team):
    ready(team)
    proposal = actions.submit_plan(**team.by())
    team.describe(unit="cm")
    with pytest.raises(Blocked, match="has changed since it was sent"):
        team.approve(proposal)
    assert latest_plan(team.experiment) is None
    team.approve(actions.submit_plan(**team.by()))
    assert latest_plan(team.experiment).contract.unit == "cm"


def test_whoever_edited_the_draft_cannot_approve_it(team):
    ready(team)
    draft(team, who="owner", budget=3)
    draft(team, budget=4)
    with pytest.raises(Forbidden, match="wrote or edited"):
        team.approve(actions.submit_plan(**team.by()), who="owner")


def test_only_the_plan_that_was_checked_is_sent(team):
    ready(team)
    seen = NextPlan(team.experiment).checksum
    draft(team, who="owner", budget=900)
    with pytest.raises(Blocked, match="while you were checking"):
        actions.submit_plan(**team.by(), checksum=seen)
