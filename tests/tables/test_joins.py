from datetime import datetime, timedelta

import pytest

from registry.tables import sources
from tests.stages.tables import development, error_of, findings, ids_on, seal_as_marked
from tests.team import plots, work

START = datetime.fromisoformat("2025-03-01T08:00:00+00:00")
LATE = {
    "kind": "comparison",
    "start": "date",
    "end": "finished",
    "unit": "hours",
    "operator": ">",
    "against": "promised",
}


def at(hours):
    return (START + timedelta(hours=hours)).isoformat()


@pytest.fixture
def jobs(team):
    """100 jobs with a promise of 4 hours. The first takes exactly 4, the second 5, and the third is unfinished."""
    finished = {0: at(4), 1: at(5), 2: ""}
    table = [
        {
            "id": f"J{n}",
            "date": at(0),
            "finished": finished.get(n, at(3)),
            "promised": 4,
            "partition": "test" if n > 79 else "dev",
        }
        for n in range(100)
    ]
    team.upload(table, roles={"target": "late"}, derivation=LATE)
    seal_as_marked(team)


def statuses():
    """260 records: two before each job's start, and for 60 jobs one after it."""
    return [
        {"job": f"J{n}", "noted": at(hours), "status": status}
        for n in range(100)
        for hours, status in [(-2, "booked"), (-1, "loaded"), (1, "moving")][: 3 if n < 60 else 2]
    ]


def join(team, table, **spec):
    return team.upload(table, purpose="lookup", join={"left_keys": ["id"], "right_keys": ["job"], **spec})


def test_equal_is_on_time_and_an_unfinished_job_has_no_label(team, jobs):
    assert [development(team)[name]["late"] for name in ("J0", "J1", "J2")] == [False, True, None]
    assert findings(team)["missing-target"].count == 1


def test_the_outcome_behind_a_derived_target_is_no_predictor(team, jobs):
    assert team.version.roles.predictor_columns(team.version.headers) == ["promised"]


def test_a_join_that_would_multiply_rows_is_refused_with_its_keys(team, jobs):
    error = error_of(join(team, statuses(), relationship="many-to-one"))
    assert "multiply 100 rows into 260" in error
    assert "“J0” occurs 3 times" in error


def test_an_as_of_join_takes_the_latest_record_that_was_known(team, jobs):
    source = join(team, statuses(), relationship="as-of", right_time="noted")
    assert (source.report["rows"], source.report["multiplied_rows"], team.version.reconciliation["source_rows"]) == (
        100,
        100,
        100,
    )
    assert {row["status"] for row in development(team).values()} == {"loaded"}


def test_a_join_can_be_taken_out_again(team, jobs):
    source = join(team, statuses(), relationship="as-of", right_time="noted")
    sources.request_change(**team.by(), wanted={"remove": str(source.id)})
    work()
    assert "status" not in team.version.headers


def test_a_join_cannot_match_on_a_sealed_column(team, jobs):
    source = team.upload(
        "job,x\n4,1\n",
        purpose="lookup",
        join={"left_keys": ["promised"], "right_keys": ["job"], "relationship": "many-to-one"},
    )
    assert "must be open" in error_of(source)


def test_a_join_does_not_carry_a_sealed_rows_value_to_another_row(team):
    table = plots()
    sealed, seen = ids_on(table, "test")[0], ids_on(table, "development")
    team.upload(
        [row | {"previous": sealed if row["observation_id"] == seen[0] else seen[1]} for row in table],
        roles={"source_keys": ["previous"]},
    )
    seal_as_marked(team)
    readings = [{"observation_id": row["observation_id"], "reading": row["target"]} for row in table]
    team.upload(
        readings,
        purpose="lookup",
        join={"left_keys": ["previous"], "right_keys": ["observation_id"], "relationship": "many-to-one"},
    )
    assert development(team)[seen[0]]["reading"] is None
    assert development(team)[seen[2]]["reading"] == development(team)[seen[1]]["target"]
