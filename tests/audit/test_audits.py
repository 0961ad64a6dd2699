import csv
import io

import pytest

from audit import actions, status
from audit.exports import findings_csv
from audit.steps import audit_step
from registry.experiments.actions import save_task_card
from registry.experiments.refusals import Blocked
from tests.stages.tables import decide, findings, ids_on, propose, seal_as_marked
from tests.team import plots, work


def with_sentinels(table, count):
    coded = ids_on(table, "development")[:count]
    return [row | {"slope": -9999} if row["observation_id"] in coded else row for row in table]


def accept(team, check):
    team.approve(
        actions.propose_acceptance(actor=team.analyst, finding=findings(team, "warning")[check], reason="Real")
    )


def blockers(team):
    return [blocker.text for blocker in audit_step(team.experiment).blockers]


def test_a_fresh_upload_shows_its_structural_defects_while_every_row_is_sealed(team):
    table = plots()
    table[3]["target"], table[5]["date"] = "", "2025-13-02"
    team.upload([*table, table[9]])
    report = team.api().get(team.url("api:audit:audit")).json()
    errors = {found["check"]: found["rows"] for found in report["findings"] if found["severity"] == "error"}
    assert errors == {"missing-target": [4], "invalid-date": [6], "duplicate-id": [10, 121]}
    assert "target-proxy" in {entry["check"] for entry in report["not_checked"]}


def test_a_clean_table_blocks_nothing(team):
    team.upload()
    seal_as_marked(team)
    assert blockers(team) == []


def test_a_change_of_claim_makes_the_audit_stale_and_starts_another(team):
    team.upload()
    save_task_card(**team.by(), based_on=1, changes={"claim": "new-site"})
    assert status.current_audit(team.experiment) is None
    work()
    assert findings(team)["unit-crosses-split"].columns == ["site"]


def test_rewording_the_task_card_needs_no_new_audit(team):
    team.upload()
    save_task_card(**team.by(), based_on=1, changes={"decision": "Which meadows to mow"})
    work()
    assert team.experiment.audits.count() == 1


def test_a_leak_is_found_once_there_are_development_rows(team):
    team.upload([row | {"gauge": round(row["target"] / 100, 4)} for row in plots()])
    assert "target-proxy" not in findings(team, "warning")
    seal_as_marked(team)
    assert findings(team, "warning")["target-proxy"].columns == ["gauge"]


def test_an_acceptance_outlasts_other_changes_and_lapses_when_the_finding_grows(team):
    team.upload(with_sentinels(table := plots(), 4))
    seal_as_marked(team)
    accept(team, "sentinel-value")
    decide(team, "exclude", ids_on(table, "development")[-1], reason="outside_domain")
    assert blockers(team) == []
    team.upload(with_sentinels(table, 5))
    assert findings(team, "warning")["sentinel-value"].acceptance is None


def test_an_error_cannot_be_accepted(team):
    team.upload([row | {"target": ""} if not at else row for at, row in enumerate(plots())])
    with pytest.raises(Blocked, match="never accepted"):
        actions.propose_acceptance(actor=team.analyst, finding=findings(team)["missing-target"], reason="It is fine")


def test_an_open_decision_blocks_the_freeze(team):
    team.upload(table := plots())
    propose(team, "exclude", table[0]["observation_id"], reason="outside_domain")
    assert blockers(team) == ["1 decision waits for review."]


def test_a_viewer_reads_the_findings_but_no_cell(team):
    team.upload(with_sentinels(plots(), 4))
    seal_as_marked(team)
    page = findings(team, "warning")["sentinel-value"].get_absolute_url()
    assert "-9999" in team.pages("analyst").get(page).text
    assert "R0-00" not in team.pages("viewer").get(page).text
    assert not any(
        "details" in found for found in team.api("viewer").get(team.url("api:audit:audit")).json()["findings"]
    )


def test_every_finding_ever_raised_is_exported_with_its_decision(team):
    team.upload([row | {"target": ""} if not at else row for at, row in enumerate(plots())])
    decide(team, "exclude", keys=[1], reason="target_missing")
    (line,) = csv.DictReader(io.StringIO(findings_csv(team.experiment).decode()))
    assert (line["check"], line["outcome"], line["decisions"]) == (
        "missing-target",
        "no longer raised",
        "1: exclude target_missing",
    )


def test_a_profile_comes_from_development_rows(team):
    team.upload()
    assert team.api().get(team.url("api:audit:profile"), {"column": "ndvi"}).status_code == 409
    seal_as_marked(team)
    assert team.api().get(team.url("api:audit:profile"), {"column": "ndvi"}).json()["count"] == 90


@pytest.mark.parametrize(("binary", "positive"), [(True, "facility"), (False, "1")])
def test_a_target_that_no_model_could_use_is_an_error(team, binary, positive):
    team.describe(type="binary", positive_class=positive)
    team.upload(plots(binary=binary))
    seal_as_marked(team)
    assert "target-mismatch" in findings(team)
