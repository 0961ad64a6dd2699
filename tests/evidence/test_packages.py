import io
import re
import zipfile

import pyarrow.parquet as pq
import pytest

from registry.core.verification import verify_package
from registry.evidence import packages
from registry.evidence.verdicts import verdict_of
from registry.reviews.actions import add_comment
from tests.stages.evidence import build_package
from tests.stages.folds import reserve
from tests.stages.plans import amend, freeze, ready
from tests.stages.release import score
from tests.team import plots, work


def unpacked(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_each_variant_verifies_and_leaves_out_what_it_should(team):
    team.analyst.username = "Distinctive-name"
    team.analyst.save()
    ready(team, [row | {"site": f"Place-S{row['site'] < 'S3'}"} for row in plots()])
    freeze(team, subgroups=["site"])
    add_comment(**team.by(), subject="finding:1", text="Look at R0-0007")
    score(team)
    amend(team, budget=5)
    built = {variant: build_package(team, variant) for variant in ("full", "no-rows", "anonymous")}
    assert [verify_package(path).problems for path in built.values()] == [[], [], []]
    full, no_rows, anonymous = (b"".join(unpacked(path).values()) for path in built.values())
    for mark, holders in {
        b"R0-00": [True, False, False],
        b"PAR1": [True, False, False],
        b"Distinctive-name": [True, True, False],
        b"127.0.0.1": [True, True, False],
        b"Place-S": [True, True, False],
    }.items():
        assert [mark in content for content in (full, no_rows, anonymous)] == holders, mark
    assert verify_package(built["anonymous"]).verdict.paragraph == verdict_of(team.experiment).paragraph


def test_the_package_holds_development_rows_only_and_a_report_that_stands_alone(team):
    score(team)
    files = unpacked(build_package(team))
    rows, report = pq.read_table(io.BytesIO(files["model_ready_data.parquet"])), files["report.html"].decode()
    assert (rows.num_rows, set(rows["partition"].to_pylist())) == (90, {"development"})
    assert re.findall(r"<strong>(L[\d.]+)<", report) == ["L1.1", "L1.2", "L1.3", "L1.4", "L2", "L3.1", "L3.2", "L3.3"]
    assert "90 kept for development, with 30 sealed" in report
    assert not re.search(r'<script|(src|href)="(?!data:)', report)


@pytest.mark.parametrize("uploaded", [False, True])
def test_an_unfinished_experiment_has_a_package_too(team, uploaded):
    if uploaded:
        team.upload()
    assert verify_package(build_package(team)).verdict.headline == "No final test has been reserved yet."


def test_a_package_is_built_again_only_after_something_happened(team):
    first = build_package(team)
    build_package(team, "anonymous")
    assert build_package(team) == first
    team.describe()
    assert packages.current(team.experiment, "full") is None
    assert build_package(team) != first


def test_a_viewer_gets_a_package_without_rows(team):
    build_package(team)
    api, url = team.api("viewer"), team.url("api:evidence:package")
    assert api.get(url, {"variant": "full"}).status_code == api.post(url, {"variant": "full"}).status_code == 403
    assert team.pages("viewer").get(team.url("evidence:package", "full")).status_code == 403
    download = api.post(url).json()["download"]
    work()
    answer = api.get(download)
    assert answer.streaming
    assert b'"no-rows"' in unpacked(io.BytesIO(answer.getvalue()))["manifest.json"]


def test_an_anonymous_package_quotes_no_cell_of_a_table_that_still_has_faults(team):
    table = [row | {"excluded": "false", "exclusion_reason": ""} for row in plots()]
    table[0] |= {"excluded": "true", "exclusion_reason": "MARKED reason"}
    table[1] |= {"date": "MARKED date", "soil": "MARKED soil", "observation_id": table[2]["observation_id"]}
    team.upload(table)
    reserve(team)
    assert not re.search(b"MARKED|R0-00", b"".join(unpacked(build_package(team, "anonymous")).values()))
