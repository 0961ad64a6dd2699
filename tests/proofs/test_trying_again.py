"""A team scores its test, dislikes the result and tries again. No way of doing so looks like a first attempt."""

import pytest

from registry.evidence import sharing
from registry.evidence.copying import copy_experiment
from registry.experiments import members
from registry.experiments.refusals import Blocked, Locked
from registry.plans.actions import submit_plan
from registry.release.models import FinalResult
from registry.release.standing import WAY_ON
from tests.stages.folds import reserve, save_folds
from tests.stages.plans import REASONS, amend, freeze
from tests.stages.predictors import register_predictors
from tests.stages.release import approve_release, call, guesses, score
from tests.stages.tables import error_of
from tests.team import Team, plots

SECOND_THOUGHTS = ["ndvi", "slope"]


def verdict(team):
    return team.api("viewer").get(team.url("api:evidence:verdict")).json()


def told_to_a_journal(team, client):
    secret = sharing.make_link(**team.by("owner"), name="Journal", anonymous=True)[1]
    return client.get(f"/registrations/{secret}/").text


@pytest.fixture
def first(team):
    """The result that the team dislikes. It has since changed its feature set."""
    result = score(team)
    assert verdict(team)["tone"] == "good"
    register_predictors(team, SECOND_THOUGHTS)
    return result


def assert_no_second_score(team, first):
    answer = call(team, "score", predictions=guesses(plots()))
    assert (answer.status_code, WAY_ON in answer.text) == (423, True)
    with pytest.raises(Locked, match="new round"):
        approve_release(team)
    assert list(FinalResult.objects.all()) == [first]


def test_by_amendment(team, first, client):
    with pytest.raises(Blocked, match="would spend the final test"):
        submit_plan(**team.by(), **REASONS)
    amend(team)
    assert_no_second_score(team, first)
    assert first.plan.number == 1
    assert "scored, and the plan was changed afterwards" in told_to_a_journal(team, client)


def test_by_new_folds(team, first):
    save_folds(team, strategy="group", seed=7)
    assert_no_second_score(team, first)
    amend(team)
    assert_no_second_score(team, first)
    assert verdict(team)["tone"] != "good"


def test_by_uploading_the_file_again(team, first):
    team.upload([row | {"partition": "test" if row["fold"] == 1 else "development"} for row in plots()])
    assert_no_second_score(team, first)
    assert "Exposure is permanent: a test needs new rows" in error_of(team.upload(plots(), purpose="test"))
    team.upload(plots(), purpose="rows")
    with pytest.raises((AssertionError, Locked), match="new rows"):
        reserve(team, strategy="random", fraction=0.5)
    assert_no_second_score(team, first)


def test_by_uploading_the_tests_rows_under_new_names(team, first, client):
    held = [row for row in plots() if row["partition"] == "test"]
    team.upload([row | {name: f"{row[name]}b" for name in ("observation_id", "group")} for row in held], purpose="test")
    assert verdict(team)["tone"] == "error"
    assert "Not an independent test" in told_to_a_journal(team, client)


@pytest.mark.parametrize("way", ["afresh", "as a copy, with another test"])
def test_by_a_new_experiment(team, first, client, way):
    again = Team.gather(title="Second thoughts")
    if way != "afresh":
        again.experiment = copy_experiment(actor=team.owner, source=team.experiment, title="Second thoughts")
        for role in ("analyst", "reviewer", "viewer"):
            members.add_member(**again.by("owner"), username=role, role=role)
    again.describe()
    again.upload(plots()[::-1])
    reserve(again, **({} if way == "afresh" else {"strategy": "group", "seed": 3}))
    register_predictors(again, SECOND_THOUGHTS)
    save_folds(again, strategy="group")
    freeze(again)
    assert score(again)
    assert "Not an independent test" in told_to_a_journal(again, client)
    assert "Reuse detected" in verdict(team)["paragraph"]


def test_the_honest_way_on_gives_a_second_result_that_says_it_is_one(team, first):
    team.upload([row | {"partition": "test", "fold": ""} for row in plots(30, seed=4)], purpose="test")
    amend(team)
    save_folds(team, strategy="group")
    amend(team)
    assert (score(team).round.number, FinalResult.objects.count()) == (2, 2)
    assert "This is attempt 2" in verdict(team)["headline"]
    assert (verdict(team)["tone"], "Reuse detected" in verdict(team)["paragraph"]) == ("warning", False)
