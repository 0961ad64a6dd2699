import csv
import gzip
import io
import json

from markdown_it import MarkdownIt

from predictors import actions, exports
from predictors.register import Register, snapshot
from predictors.vocabulary import HYPOTHESIS_FIELDS
from tests.stages.predictors import add, register_predictors
from tests.team import Team, as_file

HEADER = "predictor,why,available,status,minimum,maximum\n"


def send(team, text, name="import", **more):
    return team.api().post(team.url(f"api:predictors:{name}"), {"file": as_file(text), **more}, format="multipart")


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode())))


def test_an_export_imports_back_unchanged_here_and_elsewhere(team):
    send(team, "predictor,role,status,Lab notes\nelevation,context,rejected,=1+1\n")
    add(
        team,
        "=cmd()",
        source="'=quoted",
        unit="NA",
        known_limitation='Two\r\nlines; "quoted"',
        minimum=-1e-7,
        column="007",
    )
    add(team, "-1", quality_gate="not applicable", quality_evidence="none", later_overwritten=False, lag_of_target=True)
    file, before, other = (
        exports.hypotheses_csv(snapshot(team.experiment)),
        snapshot(team.experiment)["checksum"],
        Team.gather(),
    )
    assert send(team, file).json()["saved"] == []
    send(other, file)
    assert snapshot(other.experiment)["checksum"] == snapshot(team.experiment)["checksum"] == before


def test_the_export_has_the_thirteen_fields_and_runs_no_formula(team):
    add(team, "=cmd()")
    (row,) = rows_of(exports.hypotheses_csv(snapshot(team.experiment)))
    assert (tuple(row), row["predictor"]) == (HYPOTHESIS_FIELDS, "'=cmd()")


def test_a_bad_import_changes_nothing_and_lists_every_problem(team):
    add(team, "greenness", column="ndvi")
    answer = send(
        team, f"{HEADER}fine,x,yes,eligible,,\nslope,x,yes,eligible,9,1\nndvi,x,yes,eligible,,\n{'n' * 501},,,,one,\n"
    )
    assert answer.status_code == 400
    assert [reason[:7] for reason in answer.json()["reasons"]] == ["Line 3:", "Line 4:", "Line 5:", "Line 5:"]
    assert list(Register(team.experiment).contents) == ["greenness"]


def test_an_import_cannot_overrule_a_stored_declaration_by_silence(team):
    add(team, "weight", eligibility_status="rejected", decision_reason="Too late", available_at_prediction_time=False)
    answer = send(team, "predictor,status\nweight,eligible\n", revision=Register(team.experiment).revision)
    assert answer.json()["consequences"][0].startswith("Line 2: Set to blocked instead of eligible")
    assert Register(team.experiment).contents["weight"]["eligibility_status"] == "blocked"


def test_an_import_does_not_overwrite_what_its_preview_did_not_show(team):
    seen = send(team, "predictor,why\nndvi,mine\n", "import-preview").json()["revision"]
    add(team, "ndvi")
    answer = send(team, "predictor,why\nndvi,mine\n", revision=seen)
    assert (answer.status_code, answer.json()["differences"][0]["after"]) == (409, "mine")


def test_an_import_takes_over_the_entry_proposed_for_its_column(team):
    team.upload()
    actions.start_from_table(**team.by())
    text, mapping = "label,why\nmean slope,drainage\n", json.dumps({"label": "predictor"})
    assert send(team, text, "import-preview", mapping=mapping).json()["rows"][0]["suggestion"] == "slope"
    send(team, text, mapping=mapping, matches='{"mean slope": "slope"}', revision=Register(team.experiment).revision)
    assert list(Register(team.experiment).contents) == ["site", "group", "date", "ndvi", "mean slope", "soil"]


def test_a_small_file_that_unpacks_into_a_huge_one_is_refused(team):
    answer = send(team, gzip.compress(b"predictor,why\n" + (b"a," + b"x" * 9000 + b"\n") * 7000, 1))
    assert "larger than the limit" in answer.json()["detail"]


def test_the_decision_file_keeps_text_as_text(team):
    add(team, "<b>ndvi</b>", scientific_rationale="[click](https://example.org)\n# loud")
    add(team, "later", eligibility_status="rejected", decision_reason="*Known* too late")
    register_predictors(team, ["<b>ndvi</b>"])
    html = MarkdownIt().render(exports.feature_set_decision(snapshot(team.experiment)))
    assert "&lt;b&gt;ndvi" in html
    assert "Reason: *Known* too late" in html
    assert (html.count("<h1>"), html.count("<a ")) == (1, 0)


def test_the_dictionary_describes_every_column(team):
    team.describe(unit="cm", minimum=0)
    team.upload()
    add(team, "slope", unit="degrees", minimum=0, maximum=90)
    register_predictors(team, ["slope"])
    answer = team.api("viewer").get(team.url("api:predictors:export", "data_dictionary.csv"))
    rows = {row["field_name"]: row for row in rows_of(answer.content)}
    assert list(rows) == team.version.headers
    assert (rows["slope"]["validity_rule"], rows["target"]["unit_or_codes"]) == ("at least 0 and at most 90", "cm")
    assert [rows[name]["role"] for name in ("slope", "ndvi", "site")] == ["predictor", "not used", "site"]
