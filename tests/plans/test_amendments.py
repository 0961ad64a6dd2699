import pytest

from registry.core.errors import InputError
from registry.experiments import actions as experiments
from registry.experiments.acting import locked
from registry.experiments.refusals import Blocked
from registry.ledger import chain
from registry.plans import actions
from registry.plans.frozen import latest_plan
from registry.plans.gate import NextPlan
from registry.plans.steps import plan_step
from registry.seal import access, rounds
from tests.stages.folds import reserve, save_folds
from tests.stages.plans import REASONS, amend, draft, freeze
from tests.stages.predictors import register_predictors
from tests.team import plots


def move_test(team, to):
    with locked(team.experiment):
        rounds.advance(actor=team.analyst, round=rounds.current_round(team.experiment), to=to)


def states(team):
    return list(team.experiment.rounds.values_list("state", flat=True))


def test_later_edits_drift_and_leave_the_plan_as_it_was(team):
    freeze(team)
    register_predictors(team, ["ndvi"])
    assert [(change.before, change.after) for change in NextPlan(team.experiment).drift] == [
        ("ndvi, slope, soil", "ndvi")
    ]
    assert latest_plan(team.experiment).feature_sets["primary"] == ["ndvi", "slope", "soil"]


def test_an_amendment_needs_a_change_and_its_reasons(team):
    freeze(team)
    with pytest.raises(Blocked, match="Nothing has changed"):
        actions.submit_plan(**team.by(), **REASONS)
    draft(team, budget=3)
    with pytest.raises(InputError, match="consequence for independence"):
        actions.submit_plan(**team.by(), why="More time", evidence_known="None")


def test_the_stage_is_worked_out_from_the_record(team):
    freeze(team)
    assert amend(team, budget=1).stage == "before-models"
    chain.append(team.experiment.id, "run.recorded")
    assert (amend(team, budget=2).stage, states(team)) == ("after-results", ["sealed"])


@pytest.mark.parametrize("state", ["opened", "scored"])
def test_amending_after_an_opening_spends_the_test_once_both_people_agree(team, state):
    freeze(team)
    move_test(team, state)
    draft(team, metric="rmse")
    with pytest.raises(Blocked, match="spends that test"):
        actions.submit_plan(**team.by(), **REASONS)
    with pytest.raises(Blocked, match="spends the final test"):
        amend(team, options=["editorial"])
    plan = amend(team)
    assert (plan.stage, plan.spent, states(team)) == ("after-test", [1], ["spent"])
    assert [entry.facts["scope"] for entry in access.accesses(team.experiment)] == ["labels"]
    assert "new round" in NextPlan(team.experiment).blockers[0].text


def test_rewording_spends_the_test_unless_the_reviewer_marks_it_editorial(team):
    freeze(team)
    move_test(team, "scored")
    assert amend(team, options=["editorial"], tuning="Reworded").editorial
    assert states(team) == ["scored"]
    assert amend(team, tuning="Reworded again").spent == [1]


def test_new_folds_or_a_promoted_analysis_are_not_prose(team):
    freeze(team)
    draft(team, secondary_standing="confirmatory")
    assert not NextPlan(team.experiment).prose_only
    draft(team, secondary_standing="exploratory")
    save_folds(team, strategy="group", folds=4)
    with pytest.raises(InputError, match="more than prose"):
        actions.submit_plan(**team.by(), **REASONS, editorial=True)


def test_an_opening_voids_an_amendment_that_was_sent_before_it(team):
    freeze(team)
    draft(team, budget=3)
    proposal = actions.submit_plan(**team.by(), **REASONS)
    move_test(team, "opened")
    with pytest.raises(Blocked, match="test was opened"):
        team.approve(proposal, options=["spend"])


def test_under_self_review_the_author_marks_it_editorial(team):
    freeze(team)
    move_test(team, "scored")
    experiments.configure(**team.by("owner"), self_review=True)
    draft(team, who="owner", tuning="Reworded")
    posted = REASONS | {"checksum": NextPlan(team.experiment).checksum}
    assert "Tick this box" in team.pages("owner").post(team.url("plans:check"), posted).text
    team.pages("owner").post(team.url("plans:check"), posted | {"editorial": "on"})
    assert (latest_plan(team.experiment).editorial, states(team)) == (True, ["scored"])


def test_supplying_a_promised_test_is_no_drift_and_leaves_rewording_possible(team):
    team.describe()
    team.upload([row for row in plots() if row["partition"] != "test"])
    reserve(team, strategy="later")
    register_predictors(team)
    save_folds(team)
    first = freeze(team)
    team.upload([row for row in plots(seed=1) if row["partition"] == "test"], purpose="test")
    assert (states(team), NextPlan(team.experiment).drift) == (["sealed"], [])
    move_test(team, "opened")
    reworded = amend(team, options=["editorial"], tuning="Reworded")
    assert (reworded.table_version, states(team)) == (first.table_version, ["opened"])


def test_a_second_round_needs_an_amendment_which_spends_the_first(team):
    freeze(team)
    move_test(team, "scored")
    team.upload([row for row in plots(seed=1) if row["partition"] == "test"], purpose="test")
    assert "round 2" in plan_step(team.experiment).blockers[0].text
    plan = amend(team)
    assert (plan.round.number, plan.stage, states(team)) == (2, "after-test", ["spent", "sealed"])
