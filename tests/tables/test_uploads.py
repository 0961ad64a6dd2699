import gzip
import hashlib
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from registry.seal.whole import vault
from tests.stages.tables import development, error_of, findings, ids_on, seal_as_marked
from tests.team import as_file, plots, work


def post(team, file, who="analyst", **fields):
    return team.api(who).post(team.url("api:tables:datasets"), {"file": file, **fields}, format="multipart")


def test_an_upload_is_kept_byte_for_byte_and_its_job_ends_with_an_audit(team):
    content = as_file(plots()).read()
    answer = post(team, as_file(content))
    work()
    assert (answer.status_code, answer.json()["sha256"]) == (202, hashlib.sha256(content).hexdigest())
    assert vault.read_bytes(answer.json()["sha256"]) == content
    assert team.api().get(answer.json()["job"]).json()["state"] == "done"
    assert team.api().get(team.url("api:audit:audit")).json()["rows"] == 120


def test_roles_come_as_json_beside_the_file(team):
    post(team, as_file("plot,height,x\n007,1.5,2\n7,2.5,3\n"), roles=json.dumps({"id": "Plot", "target": "height"}))
    work()
    assert team.version.role_names == {"id": ["plot"], "target": "height"}
    assert "duplicate-id" not in findings(team)


def test_a_parquet_file_is_a_table_too(team):
    pq.write_table(pa.Table.from_pylist([row | {"fold": str(row["fold"])} for row in plots()]), file := io.BytesIO())
    team.upload(file.getvalue())
    assert team.version.reconciliation["source_rows"] == 120


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"id,target\n", "no rows"),
        (bytes(range(256)) * 4, "binary"),
        (gzip.compress(b"id,target\n" + b"1,2\n" * 500)[:-20], "truncated"),
        (b"id,height\n1,2\n", "target"),
    ],
    ids=["header only", "binary", "truncated", "no target"],
)
def test_an_unusable_file_is_stored_and_its_cause_is_named(team, content, cause):
    source = team.upload(content)
    assert cause in error_of(source)
    assert vault.read_bytes(source.sha256) == content
    assert team.version is None


def test_an_empty_file_is_refused_at_once(team):
    answer = post(team, as_file(b""))
    assert (answer.status_code, answer.json()["detail"]) == (400, "The file is empty.")


def test_a_bad_new_version_leaves_the_table_as_it_was(team):
    team.upload()
    before = team.version
    assert "target" in error_of(team.upload("observation_id,height\n1,2\n"))
    assert team.version == before


def test_ambiguity_is_settled_without_a_second_upload(team):
    source = team.upload("id,date,target\n1,05/03/2025,1\n2,06/03/2025,2\n")
    assert "day-first" in error_of(source)
    form = {"read": "", "encoding": "utf-8", "day_first": "True"}
    team.pages().post(source.get_absolute_url(), form)
    work()
    assert team.pages().get(team.url("tables:row", 1)).context["lineage"].row.cells[1].text == "2025-03-05"


def test_the_same_file_sent_twice_is_one_source(team):
    first, second = team.upload(), team.upload()
    assert first.id == second.id
    assert team.experiment.table_versions.count() == 1


def test_the_browser_sees_headers_and_types_before_it_confirms_the_roles(team):
    page = team.pages().post(team.url("tables:upload"), {"file": as_file("height,who\n41.75,a\n3,b\n")}).url
    work()
    assert b"41.75" not in team.pages().get(page).content
    team.pages().post(page, {"use": "", "role_0": "target", "role_1": "group"})
    work()
    assert team.version.role_names == {"target": "height", "group": "who"}


def test_a_viewer_cannot_upload_and_a_reviewer_can(team):
    assert post(team, as_file(plots()), "viewer").status_code == 403
    assert post(team, as_file(plots()), "reviewer").status_code == 202


def test_the_download_has_the_development_rows_and_no_others(team):
    team.upload(table := plots())
    assert not development(team)
    seal_as_marked(team)
    lines = team.api().get(team.url("api:tables:table"), {"format": "csv"}).getvalue().decode().splitlines()
    assert [line.split(",")[0].strip('"') for line in lines[1:]] == ids_on(table, "development")
    assert pq.read_table(io.BytesIO(team.api().get(team.url("api:tables:table")).getvalue())).num_rows == 90


def test_a_formula_stays_text_in_the_csv(team):
    team.upload([row | {"soil": "=1+1"} for row in plots()])
    seal_as_marked(team)
    assert b"'=1+1" in team.pages().get(team.url("tables:download"), {"format": "csv"}).getvalue()
