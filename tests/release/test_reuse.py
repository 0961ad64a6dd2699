import itertools

import numpy as np
import pyarrow as pa
import pytest

from registry.experiments import actions
from registry.ledger import chain
from registry.release.discretion import without_single_rows
from registry.release.reuse.matching import few_rows_in_common, rows_in_common
from registry.release.trail import reuse_found
from tests.stages.folds import reserve
from tests.stages.plans import ready
from tests.stages.release import approve_release, fetch, score
from tests.stages.tables import shuffled
from tests.team import Team, person, plots

TABLE = plots()


def found(team):
    return [(entry.facts["side"], entry.facts["rows"], entry.facts["by"]) for entry in reuse_found(team.experiment)]


def placed(team, table, **design):
    team.upload(table)
    reserve(team, **design)
    return team


def disguised(table):
    """New IDs, shuffled rows, other labels, and the predictors renamed and reordered."""
    names = {"soil": "c", "slope": "b", "ndvi": "a"}
    return [
        {new: row[old] for old, new in names.items()}
        | {"observation_id": f"N{at}", "group": f"x{row['group']}", "target": at}
        | {name: row[name] for name in ("partition", "date")}
        for at, row in enumerate(shuffled(table))
    ]


def test_a_scored_test_tried_again_in_a_new_experiment_is_flagged_in_both_without_names(team):
    score(team)
    second = Team.gather(title="Second try")
    ready(second)
    assert (found(team), found(second)) == ([("exposed", 30, "source checksum")], [("test", 30, "source checksum")])
    assert str(team.experiment.id) not in str([entry.as_json() for entry in chain.entries(second.experiment.id)])


def test_the_same_sealed_test_in_two_experiments_is_no_reuse_until_one_opens_it(team):
    approve_release(team)
    second = placed(Team.gather(), disguised(TABLE))
    assert found(team) == found(second) == []
    fetch(team)
    score(team)
    assert found(second) == [("test", 30, "predictors")]


def test_rows_first_seen_elsewhere_after_the_score_are_recorded_as_such(team):
    ready(second := Team.gather())
    score(team)
    score(second)
    timing = [reuse_found(each.experiment).get(facts__side="test").facts["after_score"] for each in (team, second)]
    assert timing == [True, False]


def test_test_rows_that_become_development_data_elsewhere_are_flagged(team):
    placed(team, TABLE)
    placed(Team.gather(), disguised(TABLE), strategy="later")
    assert found(team) == [("test", 30, "predictors")]


def test_development_rows_under_new_ids_are_flagged_as_a_later_test(team):
    score(team)
    copies = [row | {"observation_id": f"N{at}", "group": f"N{at}"} for at, row in enumerate(TABLE) if row["fold"] == 1]
    team.upload(copies, purpose="test")
    assert found(team) == [("test", 30, "predictors")]


def test_a_test_of_three_rows_is_recognised_in_a_tidied_copy_of_its_table(team):
    few = [row | {"partition": "test" if at < 3 else "development"} for at, row in enumerate(plots(18))]
    placed(team, few, strategy="later")
    kept = ("observation_id", "group", "partition", "ndvi", "slope", "soil", "target")
    second = placed(Team.gather(), [{name: row[name] for name in kept} for row in few[:3] + few[5:]])
    assert found(second) == [("test", 3, "predictors")]


def test_nothing_is_flagged_for_other_data_or_for_strangers(team):
    placed(team, TABLE)
    placed(Team.gather(), plots(seed=1), strategy="later")
    stranger = person("stranger")
    placed(
        Team(actions.create_experiment(actor=stranger, title="Own", claim="new-row"), *[stranger] * 5),
        TABLE,
        strategy="later",
    )
    assert found(team) == []


def test_reuse_is_looked_for_before_a_result_is_stored(team, monkeypatch):
    monkeypatch.setattr("registry.release.queueing.queue_reuse_detection", lambda experiment_id: None)
    placed(Team.gather(), TABLE, strategy="later")
    assert score(team).entry > reuse_found(team.experiment).get().number


def fine(rng, rows):
    return {
        "a": rng.normal(size=rows),
        "b": rng.integers(0, 90, rows),
        "c": rng.random(rows).round(2),
        "d": rng.integers(0, 2, rows),
    }


def coarse(rng, rows):
    return {name: rng.integers(0, 4, rows) for name in "abcdef"}


def dependent(rng, rows):
    kind = rng.integers(0, 200, rows)
    return {"a": kind, "b": kind * 7 % 200, "c": kind // 3, "d": kind * 0.5}


def grid(rng, rows):
    return dict(zip("abc", np.array(list(itertools.product(range(6), range(7), range(8)))).T, strict=True))


def revisited(rng, rows):
    same_plots = fine(np.random.default_rng(0), rows)
    return same_plots | {"measured": rng.normal(size=rows)}


@pytest.mark.parametrize("draw", [fine, coarse, dependent, grid, revisited])
def test_separate_draws_have_no_rows_in_common(draw):
    for seed, rows in itertools.product(range(10), (60, 400, 3000)):
        rng = np.random.default_rng(seed)
        assert rows_in_common(pa.table(draw(rng, rows)), pa.table(draw(rng, rows))) == 0


@pytest.mark.parametrize("draw", [fine, coarse, dependent])
def test_a_few_new_test_rows_are_no_reuse_though_the_rest_of_the_table_is_a_copy(draw):
    for seed, rows in itertools.product(range(10), (15, 400)):
        rng = np.random.default_rng(seed)
        seen = pa.table(draw(rng, rows))
        ours = pa.concat_tables([seen, pa.table(draw(rng, 5))])
        assert few_rows_in_common(ours, seen, np.arange(rows + 5) >= rows, np.ones(rows, bool)) == 0


@pytest.mark.parametrize("copied", [4, 50])
@pytest.mark.parametrize("kept", ["dcba", "cab"])
def test_copied_rows_are_counted_whatever_their_columns_are_called(copied, kept):
    rng = np.random.default_rng(copied)
    seen = pa.table(fine(rng, 2000))
    test = pa.concat_tables([seen.slice(700, copied), pa.table(fine(rng, 100))]).select(list(kept))
    assert rows_in_common(test.rename_columns([f"x{name}" for name in kept]), seen) == copied


def test_a_questionnaire_is_recognised_though_all_its_columns_hold_the_same_few_values():
    answers = np.random.default_rng(0).integers(1, 4, (25, 900))
    seen = pa.table({f"q{at}": column for at, column in enumerate(answers)})
    assert rows_in_common(seen.slice(0, 200).rename_columns([f"x{at}" for at in range(25)]), seen) == 200


def test_a_subgroup_of_one_row_cannot_be_worked_out_from_the_others():
    groups = [{"rows": rows, "model": 1.0, "baseline": 2.0} for rows in (40, 12)] + [{"rows": 1, "model": None}]
    (column,) = without_single_rows({"rows": 53, "subgroups": [{"groups": groups}]})["subgroups"]
    assert [group["model"] for group in column["groups"]] == [1.0, None, None]
