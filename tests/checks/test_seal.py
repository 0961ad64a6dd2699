import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from audit.checks import CHECKS, run_audit
from audit.checks.check import Fault
from audit.checks.sealing import divide
from tests.checks.helpers import findings, needs, planted, rows

HALF = np.arange(60) < 30


def classes_table(sealed_labels):
    labels = [*sealed_labels, *["oak", "elm", "elm"] * 10]
    return "id,fold,p,lag,target " + " ".join(
        f"{n},{n % 2},{label == 'elm' and n > 29},{label},{label}" for n, label in enumerate(labels)
    )


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(st.lists(st.sampled_from(["oak", "elm", "Elm", "ash", "unknown"]), min_size=30, max_size=30))
def test_sealed_classes_and_their_order_change_nothing(audit_text, labels):
    design = {"sealed": HALF, "label_columns": ["lag"], "missing_codes": ["unknown"]}
    first, second = (audit_text(classes_table(each), **design).as_json() for each in (labels, ["elm"] * 30))
    assert first == second
    assert first["task"] == "binary"


def test_a_fresh_upload_shows_blank_and_unreadable_cells_and_waits_with_the_rest(audit_text):
    table = "id,p,target a,1, a,2,oops " + " ".join(f"{n},{n},{n}" for n in range(20))
    report = audit_text(table, sealed=np.ones(22, bool), ranges={"target": (0, 5)})
    assert [(each.check, each.rows.tolist()) for each in report.findings] == [
        ("missing-target", [0]),
        ("invalid-value", [1]),
        ("duplicate-id", [0, 1]),
    ]
    assert needs(report)["target-proxy"] == "development rows"
    assert needs(report)["invalid-value"].startswith("development rows")
    assert (report.ranking, report.task) == ([], None)


def test_ranges_and_missing_codes_meet_unsealed_rows_only(audit_text):
    design = {"sealed": np.array([True, True, False, False]), "ranges": {"target": (0, 5)}, "missing_codes": [-1]}
    report = audit_text("target 9 -1 9 -1", **design)
    assert (rows(report, "invalid-value"), rows(report, "missing-target")) == ([3], [4])


def test_sealed_predictors_are_compared_but_never_quoted():
    trial, _ = planted("jittered_copies")
    sealed = (trial.table.partition == "test").to_numpy()
    trial.table["note"] = np.where(sealed & (trial.table.index % 50 == 0), "SECRET", "plain")
    trial.table.loc[sealed & (trial.table.note == "SECRET"), "m5"] = -99999
    trial.declare(sealed=sealed)
    report = trial.audit()
    assert findings(report, "near-duplicates")
    assert not any(secret in json.dumps(report.as_json()) for secret in ("SECRET", "99999"))


def test_no_view_holds_a_sealed_label():
    trial, _ = planted("target_measured_again")
    design = replace(trial.design, sealed=np.arange(400) >= 100, label_columns=["Again"])
    subject, predictors = divide(*trial.read(), design)
    assert len(subject.visible["target"]) == len(subject.visible_table(["target"])) == 100
    for frame in (subject.outline.open, predictors.included, predictors.whole):
        for label in ("target", "again"):
            with pytest.raises(KeyError):
                frame[label]


def test_what_a_comparing_check_quotes_is_dropped(audit_text, monkeypatch):
    def careless(subject, predictors):
        yield Fault(message="Seen.", columns=[], examples=["cell"], details={"cell": 1}, picture={"kind": "cell"})

    careless.__module__ = CHECKS["duplicate-rows"].find.__module__
    monkeypatch.setitem(CHECKS, "duplicate-rows", replace(CHECKS["duplicate-rows"], find=careless))
    (finding,) = findings(audit_text("p,target 1,1.5"), "duplicate-rows")
    assert (finding["examples"], finding["details"], finding["picture"]) == ([], {}, None)


def test_a_crash_is_listed_by_name_and_its_text_goes_nowhere(monkeypatch, caplog):
    def broken(subject):
        raise ValueError("could not convert SECRET")

    broken.__module__ = CHECKS["target-proxy"].find.__module__
    monkeypatch.setitem(CHECKS, "target-proxy", replace(CHECKS["target-proxy"], find=broken))
    report = run_audit(*planted("blank_id")[0].read())
    assert (report.crashed, "target-proxy" in report.passed, len(findings(report, "missing-id"))) == (
        ["target-proxy"],
        False,
        1,
    )
    assert "ValueError" in caplog.text
    assert "SECRET" not in caplog.text + json.dumps(report.as_json())
