import csv
import io
from datetime import date, timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from registry.core.errors import InputError
from registry.core.splitting import from_table
from registry.core.table import ID
from registry.experiments.acting import locked
from registry.experiments.actions import save_task_card
from registry.experiments.refusals import Blocked
from registry.folds import actions
from registry.folds.exports import registry_files
from registry.folds.registries import audit_overlay, folds_for, latest_registry, why_outdated
from registry.folds.steps import folds_step
from registry.seal import rounds, rows, whole
from tests.stages.folds import finish, reserve, save_folds
from tests.team import Team, as_file, plots, work


@pytest.fixture
def reserved(team):
    team.upload()
    reserve(team)
    return team


def read(content):
    return list(csv.DictReader(content.decode().splitlines()))


def test_folds_wait_for_the_reservation(team):
    team.upload()
    with pytest.raises(Blocked, match="until the final test is reserved"):
        actions.save_folds(**team.by(), design={})


def test_the_tables_own_folds_are_the_default_and_test_rows_have_none(reserved):
    listed = read(registry_files(save_folds(reserved), reserved.version)["fold_registry.csv"])
    assert {row["observation_id"]: (row["development_or_test"], row["outer_fold"], row["group"]) for row in listed} == {
        row["observation_id"]: (row["partition"], str(row["fold"]), row["group"]) for row in plots()
    }
    assert not folds_step(reserved.experiment).blockers


def test_a_new_registry_supersedes_the_fold_column_and_keeps_its_forerunner(reserved):
    first, second = save_folds(reserved), save_folds(reserved, strategy="group", folds=5)
    overlay = audit_overlay(second, whole.read(reserved.version.file))
    assert (first.number, second.number, first.checksum == second.checksum) == (1, 2, False)
    assert {*overlay.fold.to_pylist()} == {None, *"12345"}
    assert overlay.fold.null_count == 30


def test_answers_about_what_rows_share_choose_the_strategy(reserved):
    found = [save_folds(reserved, shares=shares).fold_design for shares in ([], ["location", "event"], ["time"])]
    assert [(it.strategy, it.protect) for it in found] == [
        ("random", None),
        ("site", ("site", "group")),
        ("forward", ()),
    ]


def test_time_and_region_together_are_refused_rather_than_half_applied(reserved):
    with pytest.raises(InputError, match="need a block column"):
        actions.save_folds(**reserved.by(), design={"shares": ["time", "region"]})


def test_anonymous_files_name_no_row_or_unit(reserved):
    files = registry_files(save_folds(reserved, strategy="site", inner_folds=2), reserved.version, anonymous=True)
    assert not any(mark in content for content in files.values() for mark in (b"R0-", b"G0-", b'"S1"'))
    assert len({row["group"] for row in read(files["fold_registry.csv"])}) == 40
    assert len(read(files["fold_registry_companion.csv"])) == 90 * 4


def test_rows_that_join_development_outdate_the_folds(reserved):
    registry = save_folds(reserved)
    with locked(reserved.experiment):
        rounds.advance(actor=reserved.analyst, round=rounds.current_round(reserved.experiment), to="spent")
    work()
    assert "(30 of them)" in why_outdated(registry, reserved.version)
    assert folds_step(reserved.experiment).blockers


def test_rows_that_stay_unassigned_do_not_outdate_the_folds(reserved):
    registry = save_folds(reserved)
    reserved.upload(plots(12, seed=1), purpose="rows")
    assert (reserved.version != registry.table_version, why_outdated(registry, reserved.version)) == (True, "")


def test_a_later_test_sets_the_cutoff_and_the_horizon_sets_the_gap(db):
    team, day = Team.gather(claim="future"), lambda number: date(2024, 1, 1) + timedelta(number)
    team.upload([{"id": n, "date": day(n), "label_available_at": day(n + 10), "target": n % 7} for n in range(100)])
    save_task_card(**team.by(), based_on=1, changes={"horizon": 2})
    reserve(team, strategy="date", start="2024-03-21")
    registry = save_folds(team, folds=2)
    assert (registry.fold_design.cutoff, registry.fold_design.gap) == ("2024-03-21", 2)
    assert audit_overlay(registry, whole.read(team.version.file)).late.tolist() == list(range(71, 78))


def test_a_fold_file_is_imported_by_id(reserved):
    file = as_file([{"ID": row["observation_id"], "Fold": row["site"], "target": 1} for row in plots()[::-1]])
    finish(actions.save_folds(**reserved.by(), design={}, file=file))
    table = rows.development(reserved.version.file)
    assert folds_for(latest_registry(reserved.experiment), table).labels().to_pylist() == table["site"].to_pylist()


def test_the_api_reserves_and_saves_and_its_splits_rebuild_the_folds(team):
    team.upload()
    api = team.api()
    for name, body in (
        ("reserve", {"strategy": "random", "fraction": 0.2, "seed": 1}),
        ("registries", {"shares": ["event"]}),
    ):
        job = api.post(team.url(f"api:folds:{name}"), body).json()["job"]
        work()
        assert api.get(job).json()["state"] == "done"
    table = rows.development(team.version.file)
    stored = pq.read_table(io.BytesIO(api.get(team.url("api:folds:splits")).content))
    rebuilt = from_table(stored, pa.table({"observation_id": table[ID]}), key="observation_id")
    assert rebuilt.labels() == folds_for(latest_registry(team.experiment), table).labels()
    assert api.get(team.url("api:folds:registries")).json()["results"][0]["description"] == "Whole groups; 5 folds"


@pytest.mark.parametrize(
    ("body", "words"),
    [({"fold": 3}, "no such field"), ({"strategy": "random", "gap": 2}, "cannot use"), ({"fraction": 0}, "between")],
)
def test_the_api_refuses_a_bad_design_at_once(reserved, body, words):
    response = reserved.api().post(reserved.url("api:folds:registries"), body)
    assert (response.status_code, words in response.content.decode()) == (400, True)


def test_a_viewer_reads_the_summary_but_gets_no_rows(reserved):
    save_folds(reserved)
    api, pages = reserved.api("viewer"), reserved.pages("viewer")
    assert api.get(reserved.url("api:folds:registry", 1)).json()["summary"]["rows"] == 90
    assert api.get(reserved.url("api:folds:splits")).status_code == 403
    assert api.get(reserved.url("api:folds:file", 1, "fold_registry.csv")).status_code == 403
    assert pages.get(reserved.url("folds:file", 1, "fold_registry.csv")).status_code == 403
