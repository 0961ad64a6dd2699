import numpy as np
import pytest

from registry.core.errors import InputError
from registry.core.table import SIDE, Side
from registry.experiments.acting import locked
from registry.experiments.actions import save_task_card
from registry.experiments.refusals import Blocked, Forbidden, Locked
from registry.folds import actions
from registry.folds.registries import latest_registry
from registry.folds.steps import reserve_step
from registry.ledger import chain
from registry.seal import rounds, rows
from tests.stages.folds import finish, reserve
from tests.team import Team, plots, work


def without(table, *names):
    return [{name: value for name, value in row.items() if name not in names} for row in table]


def sides(team, column="observation_id"):
    table = rows.open_cells(team.experiment, team.version.file, [column])
    return [
        {*table[column].filter(table[SIDE].to_numpy() == side).to_pylist()} for side in (Side.DEVELOPMENT, Side.TEST)
    ]


def test_the_partition_column_is_the_default(team):
    team.upload()
    assert reserve_step(team.experiment).blockers
    assert reserve(team).state == "sealed"
    assert sides(team)[1] == {row["observation_id"] for row in plots() if row["partition"] == "test"}
    assert reserve_step(team.experiment).summary == "30 rows were reserved in round 1, and are sealed."


def test_a_fraction_gives_what_its_preview_showed(team):
    team.upload(without(plots(), "partition", "fold"))
    preview = finish(actions.preview_sides(**team.by(), design={"fraction": 0.25, "seed": 5})).result
    assert rounds.current_round(team.experiment).state == "unreserved"
    assert reserve(team, fraction=0.25, seed=5).design["summary"] == preview["summary"]
    development, test = sides(team, "group")
    assert (len(development), len(test), development & test) == (30, 10, set())


def test_a_test_cannot_be_drawn_twice_even_by_two_waiting_jobs(team):
    team.upload()
    first, second = (actions.reserve(**team.by(), design={"strategy": "fraction", "seed": seed}) for seed in (1, 2))
    work()
    first.refresh_from_db(), second.refresh_from_db()
    assert (first.state, second.state, team.experiment.placements.count()) == ("done", "failed", 1)
    with pytest.raises(Locked, match="cannot be drawn again"):
        actions.reserve(**team.by(), design={})


def test_stratifying_is_recorded_and_has_no_preview(team):
    team.upload(plots(binary=True))
    with pytest.raises(Blocked, match="no preview"):
        actions.preview_sides(**team.by(), design={"strategy": "stratified"})
    reserve(team, strategy="stratified")
    assert chain.entries(team.experiment.id).get(kind="rows.placed").facts["stratified"] is True


def test_without_ids_the_sides_depend_on_no_target(db):
    found = []
    for flip in (0, 1):
        team = Team.gather(claim="new-row")
        team.upload([{"size": number // 4, "target": (number + flip) % 3} for number in range(60)])
        reserve(team)
        found.append(rows.open_cells(team.experiment, team.version.file)[SIDE].to_pylist())
    assert found[0] == found[1]
    assert np.bincount(found[0]).tolist() == [0, 48, 12]


def test_a_table_with_defects_can_be_reserved_before_it_is_repaired(team):
    table = without(plots(), "partition", "fold")
    table[0]["observation_id"], table[1]["observation_id"] = "", table[2]["observation_id"]
    table[3]["target"], table[4]["date"], table[5]["group"] = "", "soon", ""
    team.upload(table)
    assert reserve(team).design["summary"]["dropped"] == {"unplaceable": 1}
    assert team.version.reconciliation["unassigned"] == 1


def test_a_later_test_makes_all_rows_development(team):
    team.upload()
    round = reserve(team, strategy="later")
    assert (round.promised, round.state, team.version.reconciliation["development"]) == (True, "unreserved", 120)
    assert not reserve_step(team.experiment).blockers


@pytest.mark.parametrize(
    ("state", "design", "count"), [("spent", {}, 15), ("scored", {"strategy": "fraction", "fraction": 1}, 60)]
)
def test_a_new_round_takes_only_new_rows(team, state, design, count):
    team.upload()
    first = reserve(team)
    with locked(team.experiment):
        rounds.advance(actor=team.analyst, round=first, to=state)
    team.upload(plots(60, seed=1), purpose="rows")
    second = reserve(team, **design)
    assert (second.number, second.design["summary"]["test"]["rows"], second.placements.get().test) == (2, count, count)


def test_training_and_validation_parts_become_a_holdout_registry(team):
    parts = {"": "test", 1: "validation"}
    team.upload(without([row | {"partition": parts.get(row["fold"], "train")} for row in plots()], "fold"))
    reserve(team)
    [fold] = latest_registry(team.experiment).summary["folds"]
    assert (fold["name"], fold["train"], fold["validation"]) == ("validation", 60, 30)


def test_the_reservation_stands_when_its_proposed_folds_cannot_be_drawn(team):
    team.upload([row | {"fold": "" if row["fold"] == 2 else row["fold"]} for row in plots()])
    finish(actions.reserve(**team.by(), design={}, with_folds=True))
    assert (rounds.current_round(team.experiment).state, latest_registry(team.experiment)) == ("sealed", None)


def test_a_reservation_must_fit_the_claim_and_come_from_a_writer(team):
    team.upload()
    save_task_card(**team.by(), based_on=1, changes={"claim": "future"})
    with pytest.raises(InputError, match="would not stand for a later period"):
        actions.reserve(**team.by(), design={"strategy": "group"})
    save_task_card(**team.by(), based_on=2, changes={"claim": "new-site"})
    with pytest.raises(InputError, match="name them on the task card"):
        actions.reserve(**team.by(), design={"strategy": "fraction", "protect": ["site"]})
    with pytest.raises(Forbidden):
        actions.reserve(**team.by("reviewer"), design={})
