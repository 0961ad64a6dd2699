import pytest

from registry.core.hashing import checksum
from registry.experiments import actions
from registry.experiments.refusals import Locked
from registry.seal.files import DamagedFileError
from registry.seal.rounds import current_round
from registry.seal.whole import vault
from registry.tables.building import assembling, final_rows, reading, storing
from tests.stages.tables import decide, development, error_of, findings, ids_on, propose, seal_as_marked, shuffled
from tests.team import plots, work


@pytest.fixture
def table(team):
    team.upload(table := plots())
    seal_as_marked(team)
    return table


def without(table, *columns):
    return [{name: value for name, value in row.items() if name not in columns} for row in table]


def test_rows_keep_their_sides_whatever_a_new_version_says(team, table):
    team.upload(shuffled([row | {"partition": "development"} for row in table]))
    assert sorted(development(team)) == ids_on(table, "development")


def test_a_new_version_says_what_changed_but_compares_no_sealed_cell(team, table):
    changed = [row | {"target": 1.0, "depth": 2} for row in without(table[1:], "soil")]
    report = team.upload([*changed, changed[0] | {"observation_id": "new"}]).report
    assert (report["rows_added"], report["rows_removed"]) == (1, 1)
    assert (report["columns_added"], report["columns_removed"]) == (["depth"], ["soil"])
    assert report["cells_changed"] == {"target": len(ids_on(table[1:], "development"))}
    assert team.version.reconciliation["unassigned"] == 1


def test_a_row_that_leaves_and_returns_has_its_side_and_its_decisions(team, table):
    excluded, kept = ids_on(table, "development")[:2]
    decide(team, "exclude", excluded, reason="outside_domain")
    team.upload([row for row in table if row["observation_id"] not in (excluded, kept)])
    team.upload(shuffled(table))
    assert kept in development(team)
    assert team.version.reconciliation["excluded"] == {"outside_domain": 1}


def test_generated_ids_survive_reordering_and_number_identical_rows(team):
    table = without(plots(), "observation_id")
    team.upload([*table, table[0], table[0]])
    seal_as_marked(team)
    before = development(team)
    team.upload(shuffled([*table, table[0], table[0]]))
    assert development(team) == before
    assert team.version.reconciliation["unassigned"] == 0


def test_later_rows_are_unassigned_until_a_decision_places_them(team, table):
    team.upload(later := plots(6, seed=1), purpose="rows")
    assert team.version.reconciliation["unassigned"] == 6
    decide(team, "assign", later[0]["observation_id"], side="development")
    assert later[0]["observation_id"] in development(team)


@pytest.mark.parametrize(("was", "wanted"), [("development", "test"), ("test", "development")])
def test_an_id_cannot_change_sides_by_arriving_again(team, table, was, wanted):
    team.upload([next(row for row in table if row["partition"] == was)], purpose="rows")
    with pytest.raises(Locked):
        propose(team, "assign", keys=[121], side=wanted)


def test_added_rows_need_the_same_columns(team, table):
    assert "“ndvi” is missing" in error_of(team.upload(without(plots(3, seed=1), "ndvi"), purpose="rows"))


def test_a_separate_upload_is_the_test_and_the_rest_is_development(team):
    team.upload(without(plots(), "partition", "fold"))
    team.upload(without(plots(30, seed=1), "partition", "fold"), purpose="test", who="reviewer")
    assert (team.version.reconciliation["development"], team.version.reconciliation["test"]) == (120, 30)
    assert current_round(team.experiment).state == "sealed"


def test_supplied_labels_fill_only_the_blank_targets_of_the_test(team):
    team.upload(table := without(plots(), "partition", "fold"))
    team.upload(later := without(plots(6, seed=1), "partition", "fold", "target"), purpose="test")
    pinned = team.version
    assert not findings(team)
    labels = [{"observation_id": row["observation_id"], "target": 7} for row in (table[0], *later)]
    assert team.upload(labels, purpose="labels").report == {"labels_filled": 6}
    assert final_rows(pinned)["target"].to_pylist() == [row["target"] for row in table] + [7] * 6


def test_a_version_is_reproducible_from_its_recipe(team, table):
    decide(team, "recode", column="soil", old="peat", value="bog")
    version = team.version
    again = storing.write(
        team.experiment, version.recipe, assembling.assemble(team.experiment, version.recipe, reading.Reader())
    )
    assert (again.fields["file"], checksum(version.recipe)) == (version.file, version.recipe_checksum)


def test_a_label_is_not_available_before_its_maturity_window_closes(team, table):
    actions.save_contract(**team.by(), based_on=0, changes={"maturity": 30})
    work()
    row = next(iter(development(team).values()))
    assert (row["label_matures_at"] - row["date"]).days == 30
    assert team.version.roles.label_time == "label_matures_at"


def test_a_damaged_file_is_never_used(team, table):
    path = vault.path(team.version.file)
    content = path.read_bytes()
    path.write_bytes(content[:200] + bytes([content[200] ^ 1]) + content[201:])
    with pytest.raises(DamagedFileError):
        development(team)
    path.write_bytes(content)
