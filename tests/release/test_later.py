"""Tests and labels that come after the freeze, and later rounds."""

import numpy as np
import pytest

from registry.release.standing import Standing
from tests.stages.folds import reserve, save_folds
from tests.stages.plans import amend, freeze, ready
from tests.stages.predictors import register_predictors
from tests.stages.release import approve_release, call, fetch, guesses, late_labelled, score
from tests.stages.tables import decide
from tests.team import Team, plots, work

TABLE = plots()
TEST = [row for row in TABLE if row["partition"] == "test"]
UNLABELLED = [row | {"target": ""} if row in TEST else row for row in TABLE]


def labels(rows):
    return [{name: row[name] for name in ("observation_id", "target")} for row in rows]


def promise(team):
    team.describe()
    team.upload([row for row in TABLE if row not in TEST])
    reserve(team, strategy="later")
    register_predictors(team)
    save_folds(team)
    approve_release(team)


def test_predictions_lodged_early_are_scored_when_the_last_label_arrives(team):
    ready(team, UNLABELLED)
    freeze(team, metric="mae")
    assert score(team, guesses(TABLE)) is None
    team.upload(labels(TEST[:20]), purpose="labels")
    assert Standing(team.experiment).waiting_for == ["The labels of 10 of the 30 test rows have not arrived."]
    team.upload(labels(TEST[20:]), purpose="labels")
    error = Standing(team.experiment).result.content["metrics"][0]["model"]["value"]
    assert error == pytest.approx(np.mean([abs(row["target"] - 30) for row in TEST]))


def test_labels_that_never_come_can_be_set_aside(team):
    ready(team, UNLABELLED)
    score(team)
    team.upload(labels(TEST[:20]), purpose="labels")
    call(team, "score", without_pending=True)
    work()
    content = Standing(team.experiment).result.content
    assert (content["rows"], content["set_aside"]) == (20, 10)


def test_a_label_that_was_recoded_to_blank_is_not_waited_for(team):
    ready(team, [row | {"target": -999} if row == TEST[0] else row for row in TABLE])
    decide(team, "recode", column="target", old="-999", value="")
    assert score(team).content["set_aside"] == 1


def test_a_promised_test_is_released_once_it_is_supplied_and_cannot_grow_after(team):
    promise(team)
    assert "has not been supplied" in str(call(team, "predictors").json())
    team.upload(TEST[:21], purpose="test")
    assert len(fetch(team)) == 21
    team.upload(TEST[21:], purpose="test")
    assert score(team).content["rows"] == 21


def test_a_supplied_test_with_errors_stays_locked_until_the_plan_pins_its_repair(team):
    promise(team)
    team.upload([TEST[0] | {"date": "2024-13-45"}, *TEST[1:]], purpose="test")
    assert "invalid-date" in str(call(team, "score").json())
    decide(team, "exclude", TEST[0]["observation_id"], reason="source_qa_failed")
    assert "does not pin" in str(call(team, "score").json())
    amend(team)
    assert score(team).content["rows"] == len(TEST) - 1


def test_a_second_round_needs_its_own_plan_and_leaves_the_first_result(team):
    first = score(team)
    team.upload([row for row in plots(seed=1) if row["partition"] == "test"], purpose="test")
    assert "earlier round" in str(call(team, "score").json())
    save_folds(team)
    amend(team)
    second = score(team)
    rounds = team.api().get(team.url("api:release:final-test")).json()["rounds"]
    assert [each["result"]["checksum"] for each in rounds] == [first.checksum, second.checksum]
    assert (first.plan.number, second.plan.number) == (1, 2)


def test_a_refit_withholds_labels_that_came_after_the_test_began(db):
    ready(team := Team.gather(claim="future"), late_labelled())
    assert score(team).content["training"] == {"rows": 81, "late_labels": 9}
