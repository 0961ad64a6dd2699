import pytest

from registry.core.errors import InputError
from registry.experiments.actions import add_reasons
from registry.reviews import actions as reviews
from registry.tables import decisions, lineage
from registry.tables.building import final_rows
from tests.stages.tables import decide, development, findings, ids_on, propose, seal_as_marked
from tests.team import plots, work


@pytest.fixture
def table(team):
    team.upload(table := plots())
    seal_as_marked(team)
    return table


def test_an_exclusion_takes_effect_when_it_is_approved_and_the_counts_add_up(team, table):
    proposal = propose(team, "exclude", *ids_on(table, "development")[:2], reason="source_qa_failed")
    assert team.version.reconciliation["excluded"] == {}
    team.approve(proposal)
    assert team.version.reconciliation == {
        "source_rows": 120,
        "development": 88,
        "test": 30,
        "unassigned": 0,
        "excluded": {"source_qa_failed": 2},
    }


def test_the_reviewer_sees_the_effect_by_partition_site_and_period(team, table):
    row = next(row for row in table if row["partition"] == "test")
    effect = propose(team, "exclude", row["observation_id"], reason="outside_domain").details["effect"]
    changed = {
        part["by"]: line["name"] for part in effect for line in part["lines"] if line["after"] == line["before"] - 1
    }
    assert changed == {"partition": "test", "site": row["site"], "period": row["date"][:7]}


def test_reinstating_undoes_an_exclusion_as_a_new_decision(team, table):
    name = ids_on(table, "development")[0]
    decide(team, "exclude", name, reason="outside_domain")
    decide(team, "reinstate", name)
    assert name in development(team)
    assert team.experiment.decisions.count() == 2


def test_a_reason_comes_from_the_list_which_an_experiment_can_lengthen(team, table):
    with pytest.raises(InputError, match="reason is one of"):
        propose(team, "exclude", table[0]["observation_id"], reason="flooded")
    add_reasons(**team.by(), reasons=["flooded"])
    decide(team, "exclude", table[0]["observation_id"], reason="flooded")
    assert team.version.reconciliation["excluded"] == {"flooded": 1}


def test_a_correction_keeps_the_old_value_and_the_row_tells_its_story(team, table):
    position, row = next((at, row) for at, row in enumerate(table, 1) if row["partition"] == "development")
    decide(team, "correct", row["observation_id"], column="slope", value="12,5")
    story = lineage.trace(team.version, position)
    (cell,) = (cell for cell in story.row.cells if cell.column == "slope")
    assert (cell.text, float(cell.original)) == ("12.5", row["slope"])
    assert (story.position, story.source.name, len(story.decisions)) == (position, "plots.csv", 1)


def test_a_correction_that_does_not_fit_its_column_is_refused(team, table):
    with pytest.raises(InputError, match="not a number"):
        propose(team, "correct", table[0]["observation_id"], column="slope", value="steep")


def test_a_recode_cannot_be_used_to_count_sealed_labels(team):
    team.upload(table := plots(binary=True))
    seal_as_marked(team)
    decide(team, "recode", column="target", old="1", value="")
    positives = {
        side: sum(row["target"] for row in table if row["partition"] == side) for side in ("development", "test")
    }
    assert findings(team)["missing-target"].count == positives["development"]
    assert final_rows(team.version)["target"].null_count == sum(positives.values())


@pytest.mark.parametrize(
    ("way", "included", "excluded"),
    [("keep-one", 120, {"duplicate_record": 2}), ("new-ids", 122, {}), ("exclude-all", 119, {"duplicate_record": 3})],
)
def test_each_way_of_settling_a_repeated_id_clears_the_error(team, way, included, excluded):
    table = plots()
    table[1]["observation_id"] = f"{table[0]['observation_id']}-2"
    team.upload([*table, table[0], table[0]])
    picked = decisions.Picked(keys=findings(team)["duplicate-id"].rows["keys"])
    team.approve(decisions.settle_duplicates(**team.by(), picked=picked, way=way, evidence="Same sheet"))
    assert not findings(team)
    assert (team.version.reconciliation["unassigned"], team.version.reconciliation["excluded"]) == (included, excluded)


def test_one_decision_covers_all_the_rows_of_a_finding(team):
    team.upload([row | {"target": ""} if at < 50 else row for at, row in enumerate(plots())])
    (finding,) = team.api().get(team.url("api:audit:audit")).json()["findings"]
    sent = {
        "action": "exclude",
        "selection": finding["selection"],
        "reason": "target_missing",
        "evidence": "Not measured",
    }
    team.approve(team.experiment.proposals.get(id=team.api().post(team.url("api:tables:decisions"), sent).json()["id"]))
    assert team.version.reconciliation["excluded"] == {"target_missing": 50}


def test_exclusions_in_the_file_wait_as_one_batch_and_a_rejection_undoes_them(team):
    team.upload(
        [row | {"excluded": at < 3, "exclusion_reason": "outside_domain" * (at < 3)} for at, row in enumerate(plots())]
    )
    (batch,) = team.experiment.proposals.open()
    assert (batch.content["rows"]["count"], team.version.reconciliation["excluded"]) == (3, {"outside_domain": 3})
    reviews.review(
        actor=team.reviewer, proposal=batch, outcome="rejected", checksum=batch.checksum, comment="Keep them"
    )
    work()
    assert team.version.reconciliation["excluded"] == {}


def test_a_refused_form_keeps_what_was_typed(team, table):
    typed = {"ids": "nobody", "reason": "outside_domain", "evidence": "A long explanation"}
    page = team.pages().post(team.url("tables:decide", "exclude"), typed).text
    assert "No row has the ID" in page
    assert "A long explanation" in page
