"""The edges of the checks that state facts."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.checks import FINAL_TEST, Registered
from audit.checks.dependence.boundaries import _near_a_boundary
from registry.core.claims import Claim, Task
from registry.core.derivation import Derivation
from tests.checks.helpers import findings, needs, rows

XY = {"x": "x", "y": "y"}


@pytest.mark.parametrize(
    ("second", "kind"),
    [("a,2025-01-01,4,1", "copies"), ("a,2025-02-01,5,2", "repeat visits"), ("a,2025-01-01,4,2", "conflicts")],
)
def test_a_repeated_id_says_what_it_looks_like(audit_text, second, kind):
    (finding,) = findings(audit_text(f"id,date,p,target a,2025-01-01,4,1 b,2025-01-01,4,1 {second}"), "duplicate-id")
    assert (finding["rows"], finding["message"]) == ([1, 3], f"2 rows share 1 ID, which look like {kind}.")


def test_blank_ids_units_and_folds_are_reported_as_missing_only(audit_text):
    report = audit_text("id,group,fold,target ,,1,1.5 ,,2,2.5 c,g,1,3.5 d,g,,4.5")
    assert [(each.check, each.count) for each in report.findings] == [
        ("missing-id", 2),
        ("missing-fold", 1),
        ("missing-unit", 2),
    ]


def test_excluded_rows_are_left_out_of_other_checks(audit_text):
    report = audit_text("id,target,excluded,exclusion_reason a,1.5,no, a,,yes,target_missing b,2.5,no,")
    assert report.findings == []


def test_a_claim_without_its_unit_is_an_error(audit_text):
    assert rows(audit_text("p,target 1,2.5 2,3.5", claim=Claim.NEW_SITE), "missing-unit") == [1, 2]


def test_unknown_partitions_and_flags_are_invalid(audit_text):
    report = audit_text("partition,excluded,target train,no,1.5 later,no,2.5 test,perhaps,3.5")
    assert [(each["columns"], each["rows"]) for each in findings(report, "invalid-value")] == [
        (["partition"], [2]),
        (["excluded"], [3]),
    ]


def test_a_range_includes_its_ends(audit_text):
    assert rows(audit_text("p,target 0,1.5 10,2.5 11,3.5 -1,4.5", ranges={"p": (0, 10)}), "invalid-value") == [3, 4]


def test_a_missing_code_is_a_missing_target_and_no_sentinel(audit_text):
    report = audit_text("p,target 1,1.5 2,-999 3,3.5 4,2.5", missing_codes=["-999"])
    assert [(each.check, each.rows.tolist()) for each in report.findings] == [("missing-target", [1])]


def test_a_missing_code_is_found_in_any_spelling_that_scoring_sets_aside(audit_text):
    report = audit_text("target oak elm Unknown -9.0 oak", task=Task.BINARY, missing_codes=["unknown", "-9"])
    assert [(each.check, each.rows.tolist()) for each in report.findings] == [("missing-target", [2, 3])]


def test_only_test_targets_may_be_pending(audit_text):
    assert rows(audit_text("partition,target dev, test, dev,2.5", pending_targets=True), "missing-target") == [1]


def test_variants_are_offered_for_recoding(audit_text):
    (finding,) = findings(audit_text("site,target Oak,1.5 oak,2.5 oak,3.5 ash,4.5"), "spelling-variants")
    assert (finding["rows"], finding["details"]) == ([1], {"variants": [{"old": "Oak", "new": "oak"}]})


@pytest.mark.parametrize(("usual", "variant"), [("O'Hara", "O’Hara"), ("A-1", "A–1"), ("A1", "Ａ１")])
def test_characters_that_look_alike_are_variants_but_accents_are_not(audit_text, usual, variant):
    report = audit_text(f"site,target {variant},1.5 {usual},2.5 {usual},3.5 Aland,4.5 Åland,5.5")
    assert rows(report, "spelling-variants") == [1]


def test_a_test_row_is_on_the_test_side_whatever_its_fold(audit_text):
    report = audit_text("group,partition,fold,target g,dev,1,1.5 g,test,1,2.5 h,dev,2,3.5")
    assert rows(report, "unit-crosses-split") == [1, 2]


def test_a_unit_withheld_from_training_does_not_cross(audit_text):
    table = "group,fold,target g,1,1.5 g,train,2.5 h,2,3.5"
    assert rows(audit_text(table), "unit-crosses-split") == [1, 2]
    assert rows(audit_text(table, withheld={"1": [1]}), "unit-crosses-split") == []


def test_the_buffer_is_inclusive_and_spares_withheld_rows(audit_text):
    table = "x,y,partition,target 0,0,test,1.5 30,40,dev,2.5 0,51,dev,3.5"
    assert rows(audit_text(table, XY, buffer=50), "too-close") == [2]
    assert rows(audit_text(table, XY, buffer=50, withheld={FINAL_TEST: [1]}), "too-close") == []


def test_the_buffer_reaches_across_the_date_line(audit_text):
    table = "lon,lat,partition,target 179.9995,0,test,1.5 -179.9995,0,dev,2.5 179.99,0,dev,3.5"
    assert rows(audit_text(table, {"lon": "lon", "lat": "lat"}, buffer=120), "too-close") == [2]


@given(seed=st.integers(0, 10**6), axes=st.sampled_from([2, 3]), distance=st.sampled_from([0, 1, 2.5, 7]))
def test_the_quick_search_misses_no_row_near_a_boundary(seed, axes, distance):
    random = np.random.default_rng(seed)
    points, parts = random.integers(-12, 12, (40, axes)).astype(float), random.integers(3, size=40)
    close = (np.linalg.norm(points[:, None] - points, axis=2) <= distance) & (parts[:, None] != parts)
    assert set(np.flatnonzero(close.any(axis=1))) <= set(_near_a_boundary(points, parts, distance))


def test_folds_are_put_in_order_by_time_and_not_by_name(audit_text):
    table = "date,fold,target 2001,b,1.5 2002,b,2.5 2003,a,3.5 {},b,4.5 2005,a,5.5"
    assert rows(audit_text(table.format(2002), claim=Claim.FUTURE), "future-in-training") == []
    assert rows(audit_text(table.format(2003), claim=Claim.FUTURE), "future-in-training") == [4]


def test_a_label_at_the_cutoff_is_in_time_and_one_that_never_came_is_not(audit_text):
    table = "label_available_at,target 2025-03-01,1.5 2025-03-02,2.5 ,3.5"
    assert rows(audit_text(table, cutoff=datetime(2025, 3, 1, tzinfo=UTC)), "label-after-cutoff") == [2, 3]


def test_the_cutoff_defaults_to_the_start_of_a_later_test(audit_text):
    table = "date,label_available_at,partition,target 1,9,dev,1.5 2,11,dev,2.5 10,20,test,3.5"
    assert rows(audit_text(table, claim=Claim.FUTURE), "label-after-cutoff") == [2]


def test_a_predictor_is_neither_late_nor_stale(audit_text):
    stamps = " ".join(f"2025-05-10,2025-05-{day},{day},1.5" for day in ("10", "11", "07", "06"))
    register = {"p": Registered(eligible=True, timestamp_column="seen", largest_gap=timedelta(days=3))}
    report = audit_text(f"date,seen,p,target {stamps}", register=register)
    assert rows(report, "predictor-timing") == [2, 4]
    assert "unregistered-predictor" in report.passed


def test_a_class_missing_from_a_fold_is_a_warning_among_many(audit_text):
    (finding,) = findings(audit_text("fold,target 1,a 1,b 1,c 2,a 2,b"), "fold-lacks-class")
    assert (finding["severity"], finding["count"], finding["rows"]) == ("warning", 1, [4, 5])


def test_a_feature_set_may_not_name_an_absent_column(audit_text):
    report = audit_text("p,target 1,1.5 2,2.5", feature_columns=["p", "q"])
    assert [each["columns"] for each in findings(report, "unregistered-predictor")] == [["q"]]
    assert needs(report)["ineligible-predictor"] == "a predictor register"


def test_a_duration_must_match_run_forwards_and_have_ended(audit_text):
    ends = ("2025-01-03,2", "2025-01-03,3", "2024-12-31,-1", ",0")
    table = "start,end,target " + " ".join(f"2025-01-01,{end}" for end in ends)
    report = audit_text(table, derivation=Derivation(kind="duration", start="start", end="end", unit="days"))
    assert rows(report, "target-mismatch") == [2, 3, 4]
