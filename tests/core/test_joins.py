from datetime import UTC, datetime

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from registry.core.errors import InputError
from registry.core.joins import JoinSpec, Relationship, join
from registry.core.table import unreadable_name


def spec(relationship="many-to-one", **more):
    return JoinSpec.from_json({"left_keys": ["job"], "right_keys": ["job"], "relationship": relationship, **more})


def at(hour):
    return datetime(2025, 1, 1, hour, tzinfo=UTC)


JOBS = pa.table({"job": [f"J{n:03}" for n in range(100)], "date": [at(10)] * 100})
STATUSES = pa.Table.from_pylist(
    [
        {"job": f"J{n:03}", "at": at(hour), "status": f"since {hour}"}
        for n in range(100)
        for hour in ((11, 8, 10) if n < 60 else (9, 12))
    ]
)


def test_status_records_are_refused_as_many_to_one_with_their_keys():
    with pytest.raises(InputError, match="100 rows into 260") as refusal:
        join(JOBS, STATUSES, spec())
    assert refusal.value.problems[0] == "“J000” occurs 3 times"
    assert refusal.value.problems[-1] == "and 90 more"


def test_as_of_takes_the_latest_record_at_or_before_the_decision():
    joined = join(JOBS, STATUSES, spec("as-of", right_time="at"), decision_time="date")
    assert joined.table["status"].to_pylist() == ["since 10"] * 60 + ["since 9"] * 40
    assert (joined.report.multiplied_rows, joined.report.unused_right_rows) == (100, 160)


def test_null_keys_never_match_and_are_counted():
    left, right = pa.table({"job": ["b", None, "z", "b"]}), pa.table({"job": [None, None, "b"], "v": [1.0, 2.0, 3.0]})
    joined = join(left, right, spec())
    assert joined.table["v"].to_pylist() == [3, None, None, 3]
    assert joined.right_rows.tolist() == [2, -1, -1, 2]
    assert (joined.report.left_null_keys, joined.report.right_null_keys, joined.report.unmatched_rows) == (1, 2, 2)


def test_one_to_one_refuses_repeats_on_the_left():
    with pytest.raises(InputError, match="“a” occurs 2 times"):
        join(pa.table({"job": ["a", "a"]}), pa.table({"job": ["a"], "v": [1.0]}), spec("one-to-one"))


def test_clashing_names_get_a_suffix_and_keep_their_unreadable_text():
    right = pa.table({"job": ["a"], "v": pa.nulls(1, pa.float64()), "v_right": [2.0], unreadable_name("v"): ["broken"]})
    joined = join(pa.table({"job": ["a"], "v": [1.0]}), right, spec())
    assert joined.columns == {"v": "v_right_right", "v_right": "v_right"}
    assert joined.table[unreadable_name("v_right_right")].to_pylist() == ["broken"]


def test_keys_of_several_columns_do_not_run_together():
    left, right = pa.table({"a": ["x|y"], "b": ["z"]}), pa.table({"a": ["x"], "b": ["y|z"], "v": [1.0]})
    assert join(left, right, spec(left_keys=["a", "b"], right_keys=["a", "b"])).report.matched_rows == 0


def test_a_numeric_key_matches_the_same_number_as_text():
    assert join(pa.table({"job": [7.0]}), pa.table({"job": ["7"], "v": [1.0]}), spec()).report.matched_rows == 1


def test_as_of_needs_times_of_one_kind():
    with pytest.raises(InputError, match="both hold times"):
        join(JOBS, STATUSES, spec("as-of", right_time="status"), decision_time="date")


def test_a_spec_survives_json():
    declared = JoinSpec(left_keys=("a",), right_keys=("b",), relationship=Relationship.AS_OF, right_time="at")
    assert JoinSpec.from_json(declared.as_json()) == declared


RECORDS = st.lists(st.tuples(st.sampled_from(["a", "b", "c", None]), st.none() | st.integers(0, 6)), max_size=8)


@settings(derandomize=True, deadline=None)
@given(RECORDS, RECORDS)
def test_as_of_agrees_with_a_search_row_by_row(rows, records):
    schema = pa.schema({"job": pa.string(), "at": pa.float64()})
    left, right = (pa.table([[row[0] for row in side], [row[1] for row in side]], schema) for side in (rows, records))
    known = [record for record in records if None not in record]
    latest = [max((r for r in known if r[0] == job and t is not None and r[1] <= t), default=None) for job, t in rows]
    if any(known.count(record) > 1 for record in latest):
        with pytest.raises(InputError, match="no single latest"):
            join(left, right, spec("as-of", right_time="at"), decision_time="at")
    else:
        joined = join(left, right, spec("as-of", right_time="at"), decision_time="at")
        assert joined.right_rows.tolist() == [records.index(record) if record else -1 for record in latest]
