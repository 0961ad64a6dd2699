"""Ways round the seal that need no page to leak: new versions of a file, joins, and who wrote what."""

import pytest

from registry.core.errors import InputError
from registry.experiments import members
from registry.experiments.refusals import Forbidden
from registry.ledger.chain import entries
from registry.ledger.models import alias
from registry.seal.columns import Marks
from registry.tables import sources
from tests.stages.folds import reserve
from tests.stages.tables import development, error_of, ids_on, propose
from tests.team import as_file, plots, work


def without(table, column):
    return [{name: cell for name, cell in row.items() if name != column} for row in table]


def sides(team):
    return [team.version.reconciliation[side] for side in ("development", "test", "unassigned")]


def test_rows_with_no_id_keep_their_sides_whatever_labels_a_new_version_guesses(team):
    table = without(plots(binary=True), "observation_id")
    team.upload(table)
    reserve(team)
    source = team.upload([row | {"target": 1} for row in reversed(table)])
    assert (source.report["rows_added"], sides(team)) == (0, [90, 30, 0])


@pytest.mark.parametrize("fault", ["blank", "repeated"])
def test_a_row_keeps_its_side_when_a_new_version_repairs_its_id(team, fault):
    table = plots()
    first, second, *_ = ids_on(table, "test")
    wrong = {"observation_id": first if fault == "repeated" else ""}
    team.upload([row | wrong if row["observation_id"] == second else row for row in table])
    reserve(team)
    team.upload(table)
    assert sides(team) == [90, 30, 0]


def test_rows_that_differ_only_in_their_labels_are_not_guessed_between(team):
    table = without(plots(), "observation_id")
    table.append(table[0] | {"target": 99})
    team.upload(table)
    reserve(team)
    assert team.upload([row | {"target": row["target"] + 1} for row in table]).report["rows_added"] == 2


def test_a_new_version_cannot_free_a_test_rows_joined_label_for_another_row(team):
    table = [row | {"sample": f"K{n}"} for n, row in enumerate(plots())]
    team.upload(without(table, "target"), roles={"target": "slope", "source_keys": ["sample"]})
    by_sample = {"left_keys": ["sample"], "right_keys": ["sample"], "relationship": "many-to-one"}
    labels = [{"sample": row["sample"], "target": row["target"]} for row in table]
    team.upload(labels, "reviewer", "lookup", join=by_sample, roles={"target": "target", "source_keys": ["sample"]})
    reserve(team)
    seen = [row for row in table if row["partition"] != "test"]
    sealed = next(row for row in table if row["partition"] == "test")
    source = team.upload(without([seen[0] | {"sample": sealed["sample"]}, *seen[1:]], "target"))
    assert "exclude them instead" in error_of(source)
    assert development(team)[seen[0]["observation_id"]]["target"] == seen[0]["target"]
    assert not error_of(team.upload(without(table[::-1], "target")))


DAYS = [
    {"id": f"D{day}", "site": "A", "date": f"2024-01-{day:02}", "before": f"2024-01-{day - 1:02}", "target": day}
    | {"partition": "test" if day in (5, 9) else "development"}
    for day in range(2, 10)
]


@pytest.mark.parametrize(
    ("lookup", "join", "expected"),
    [
        (
            [{"date": row["date"], "target": row["target"]} for row in DAYS],
            {"left_keys": ["before"], "right_keys": ["date"], "relationship": "many-to-one"},
            [3, None, 6],
        ),
        (
            [{"site": "A", "noted": f"{row['date']}T18:00", "target": row["target"]} for row in DAYS],
            {"left_keys": ["site"], "right_keys": ["site"], "relationship": "as-of", "right_time": "noted"},
            [3, None, None],
        ),
    ],
    ids=["by the day before", "as of the day"],
)
def test_a_lag_joined_from_a_file_with_no_ids_brings_no_sealed_label(team, lookup, join, expected):
    dated = [row | {"before": row["before"] if join["left_keys"] == ["before"] else "x"} for row in DAYS]
    team.upload(dated, roles={"source_keys": ["before"]})
    reserve(team)
    assert not error_of(team.upload(lookup, purpose="lookup", join=join))
    assert [development(team)[name]["target_right"] for name in ("D4", "D6", "D7")] == expected


def test_rows_whose_label_was_on_show_cannot_leave_and_come_back_as_a_test(team):
    table = plots()
    team.upload(table, roles={"target": "slope", "source_keys": ["target"]})
    team.upload(table[:90])
    sources.request_change(**team.by(), wanted={"roles": {"target": "target"}})
    work()
    team.approve(team.experiment.proposals.get())
    assert "Exposure is permanent" in error_of(team.upload(table[90:], purpose="test"))
    team.upload(table)
    assert sides(team) == [120, 0, 0]


def test_the_time_at_which_a_label_matures_is_a_label(team):
    team.describe(maturity=30)
    team.upload()
    assert Marks.of(team.experiment).is_label(team.version.roles.label_time)


def test_an_analyst_who_uploaded_test_labels_is_named_though_the_file_was_replaced(team):
    team.upload([row | {"partition": "development"} for row in plots(seed=1)], "reviewer")
    team.upload(plots(), "analyst", "rows")
    team.upload([*(row | {"partition": "development"} for row in plots(seed=1)), *plots()], "reviewer")
    reserve(team)
    built = entries(team.experiment.id).filter(kind="table.built").last()
    assert alias(team.experiment.id, team.analyst.id) in built.facts["test_label_uploaders"]


def test_the_uploader_of_a_files_exclusions_cannot_approve_them(team):
    table = [
        row | {"excluded": n == 0, "exclusion_reason": "outside_domain" * (n == 0)} for n, row in enumerate(plots())
    ]
    source = sources.upload(**team.by("reviewer"), file=as_file(table), settings={}, wanted=None)
    sources.read_again(actor=team.analyst, source=source, wanted={"roles": {"excluded": "excluded"}})
    work()
    with pytest.raises(Forbidden, match="wrote or edited"):
        team.approve(team.experiment.proposals.get(kind="file-exclusions"))


def test_a_correction_that_the_table_has_outgrown_cannot_be_approved(team):
    team.upload()
    proposal = propose(team, "correct", "R0-0001", column="soil", value="loam")
    team.upload([row | {"soil": 3} for row in plots()])
    with pytest.raises(InputError, match="loam"):
        team.approve(proposal)
    assert not team.experiment.decisions.exists()


def test_an_upload_by_someone_who_has_since_left_fails_with_the_reason(team):
    source = sources.upload(**team.by(), file=as_file(plots()), settings={}, wanted={})
    members.remove_member(**team.by("owner"), user=team.analyst)
    work()
    assert "may no longer change the table" in error_of(source)
