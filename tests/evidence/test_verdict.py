"""A team scores its test, dislikes the result and tries again. No route may look like a first attempt."""

import pytest
from django.core.cache import caches

from registry.core.verdict import Record
from registry.evidence.copying import copy_experiment
from registry.evidence.verdicts import record_of, verdict_of
from registry.experiments import actions as experiments
from registry.experiments.refusals import Refused
from registry.ledger import chain
from registry.plans.actions import submit_plan
from tests.stages.folds import reserve, save_folds
from tests.stages.plans import amend, freeze, ready
from tests.stages.predictors import register_predictors
from tests.stages.release import approve_release, call, score
from tests.team import Team, plots


def caveats(team):
    return " ".join(point.text for point in verdict_of(team.experiment).points if point.is_caveat)


def test_one_score_under_a_frozen_plan_reads_as_such_with_its_refusals(team):
    plan = freeze(team)
    call(team, "score")
    score(team)
    verdict = verdict_of(team.experiment)
    assert (verdict.tone, verdict.entry) == ("good", chain.head(team.experiment.id).number)
    assert "opened once for its score; 1 request was refused" in verdict.paragraph
    assert caveats(team) == "An owner or analyst uploaded the test labels, and may have kept the file."
    assert verdict_of(team.experiment, plan.entry).headline == "The final test is sealed."


@pytest.mark.parametrize(
    "change", [lambda team: register_predictors(team, ["ndvi"]), lambda team: save_folds(team, strategy="group")]
)
def test_trying_again_by_amendment_or_new_folds_gives_no_score_and_shows(team, change):
    score(team)
    change(team)
    amend(team)
    with pytest.raises(Refused, match="new round"):
        approve_release(team)
    assert verdict_of(team.experiment).headline == "The final test was scored, and the plan was changed afterwards."
    assert "No score belongs to plan version 2" in caveats(team)


def test_uploading_the_file_again_gives_no_rows_to_test_on(team):
    score(team)
    team.upload()
    with pytest.raises((AssertionError, Refused), match="new rows"):
        reserve(team)
    assert team.experiment.rounds.count() == 1


def test_a_new_experiment_on_the_same_rows_is_not_an_independent_test(team):
    score(team)
    again = Team.gather()
    score(again)
    assert verdict_of(again.experiment).headline.startswith("Not an independent test")
    assert verdict_of(team.experiment).tone == "good"


def test_a_second_round_on_new_rows_is_called_a_second_attempt(team):
    score(team)
    team.upload([row for row in plots(seed=1) if row["partition"] == "test"], purpose="test")
    amend(team)
    score(team)
    assert verdict_of(team.experiment).headline.endswith("This is attempt 2.")
    assert "Round 1 was scored under plan version 1, then spent" in caveats(team)


def test_a_copy_of_a_tested_experiment_says_so_and_so_does_its_copy(team):
    score(team)
    copy = copy_experiment(actor=team.analyst, source=team.experiment, title="Again")
    second = copy_experiment(actor=team.analyst, source=copy, title="Once more")
    assert "follows an earlier attempt" in verdict_of(second).headline


def test_self_review_is_told_for_good(team):
    ready(team)
    experiments.configure(**team.by("owner"), self_review=True)
    submit_plan(**team.by("owner"))
    experiments.configure(**team.by("owner"), self_review=False)
    assert "Self-review was used for 1 approval" in caveats(team)


def test_a_test_spent_without_a_score_gives_no_result():
    record = Record()
    for number, state in enumerate(["sealed", "opened", "spent"], 1):
        record.add(number, "", "final-test.advanced", {"round": 1, "state": state})
    assert (record.verdict().tone, "gives no result" in record.verdict().headline) == ("error", True)


def test_totals_kept_from_another_history_are_dropped(team):
    lost = record_of(team.experiment)
    lost.add(lost.entry, "the hash of an entry that a restore lost", "final-test.promised", {"round": 1})
    caches["results"].set(f"verdict:{team.experiment.id}", lost)
    chain.append(team.experiment.id, "installation.restored")
    assert verdict_of(team.experiment).headline == "No final test has been reserved yet."
    assert "restored from a backup" in caveats(team)
