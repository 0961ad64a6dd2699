import numpy as np
import pytest

from registry.seal import access, rows
from registry.seal.rounds import current_round
from registry.tables import sources
from tests.stages.tables import development, seal_as_marked
from tests.team import plots, work


@pytest.fixture(autouse=True)
def sealed(team):
    team.upload([row | {"soil": "sealed-soil"} if row["partition"] == "test" else row for row in plots()])
    seal_as_marked(team)


def change_roles(team, **roles):
    job = sources.request_change(**team.by(), wanted={"roles": team.version.role_names | roles})
    work()
    job.refresh_from_db()
    return job


def test_a_sealed_row_shows_its_open_columns_and_no_others(team):
    picked = rows.picked(team.experiment, team.version.file, np.arange(1, 121)).to_pylist()
    shown = {name for row in picked if row["partition"] == "test" for name, cell in row.items() if cell is not None}
    assert {name for name in shown if ":" not in name} == {
        "observation_id",
        "site",
        "group",
        "date",
        "partition",
        "fold",
    } & shown
    assert {"site", "group", "date"} <= shown


def test_development_rows_carry_no_dictionary_of_sealed_values(team):
    buffers = (b for column in rows.development(team.version.file).columns for c in column.chunks for b in c.buffers())
    assert not any(b"sealed-soil" in buffer.to_pybytes() for buffer in buffers if buffer)


def test_asking_for_a_closed_column_by_name_gives_nothing(team):
    assert "target" not in rows.open_cells(team.experiment, team.version.file, ["site", "target"]).column_names


def test_opening_another_column_needs_review_and_is_an_access(team):
    proposal = team.experiment.proposals.get(id=change_roles(team, block="soil").result["proposal"])
    assert team.version.roles.block is None
    team.approve(proposal)
    assert team.version.roles.block == "soil"
    assert [entry.facts["scope"] for entry in access.accesses(team.experiment)] == ["columns"]


def test_a_column_that_was_the_target_can_never_be_opened(team):
    change_roles(team, target="slope")
    assert "holds labels" in change_roles(team, block="target").error


def test_making_an_open_column_the_target_is_a_release_of_labels(team):
    proposal = team.experiment.proposals.get(id=change_roles(team, target="site", site=None).result["proposal"])
    team.approve(proposal)
    assert current_round(team.experiment).state == "spent"
    assert [entry.facts["scope"] for entry in access.accesses(team.experiment)] == ["labels"]
    assert len(development(team)) == 120


def test_the_id_is_fixed_once_rows_have_sides(team):
    assert "ID is fixed" in change_roles(team, id=["group"]).error
