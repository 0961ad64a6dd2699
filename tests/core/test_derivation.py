from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pytest

from registry.core.derivation import Derivation, derive
from registry.core.errors import InputError

START = datetime(2025, 3, 1, 8, tzinfo=UTC)
LATE = Derivation(kind="comparison", start="began", end="ended", unit="hours", operator=">", against="promised")


def jobs(minutes, promised):
    ended = [None if taken is None else START + timedelta(minutes=taken) for taken in minutes]
    return pa.table({"began": [START] * len(minutes), "ended": ended, "promised": pa.array(promised, pa.float64())})


def test_equal_is_on_time_and_an_unfinished_job_has_no_label():
    assert derive(jobs([240, 241, None, 60], [4, 4, 4, None]), LATE).to_pylist() == [False, True, None, None]


@pytest.mark.parametrize(("operator", "expected"), [(">", False), (">=", True), ("<", False), ("<=", True)])
def test_the_boundary_is_exact_for_decimal_promises(operator, expected):
    table = jobs([6 * tenths for tenths in range(500)], [tenths / 10 for tenths in range(500)])
    assert set(derive(table, Derivation.from_json(LATE.as_json() | {"operator": operator})).to_pylist()) == {expected}


def test_a_duration_is_in_its_unit_and_may_be_negative():
    duration = Derivation(kind="duration", start="began", end="ended", unit="hours")
    assert derive(jobs([90, None, -60], [0, 0, 0]), duration).to_pylist() == [1.5, None, -1]


def test_no_job_has_a_label_while_none_has_finished():
    assert derive(jobs([None, None], [4, 4]), LATE).to_pylist() == [None, None]


def test_a_column_compares_with_zero_and_with_another_time():
    table = jobs([5, 0], [0, 1])
    assert derive(table, Derivation(kind="comparison", column="promised", operator=">", threshold=0)).to_pylist() == [
        False,
        True,
    ]
    assert derive(table, Derivation(kind="comparison", column="ended", operator=">", against="began")).to_pylist() == [
        True,
        False,
    ]


def test_only_the_outcome_is_a_label_column():
    assert LATE.outcome_columns == ["ended"]
    assert "more than “promised”; equal counts as false" in LATE.sentence()


def test_a_column_of_the_wrong_kind_is_named():
    with pytest.raises(InputError, match="“promised” must hold a time"):
        derive(jobs([1], [1]), Derivation(kind="duration", start="began", end="promised"))


@pytest.mark.parametrize(
    ("change", "setting"),
    [
        ({"operator": "="}, "operator"),
        ({"threshold": 4}, "against"),
        ({"end": ""}, "end"),
        ({"unit": "months"}, "unit"),
    ],
)
def test_an_incomplete_derivation_names_the_field(change, setting):
    with pytest.raises(InputError) as refusal:
        Derivation.from_json(LATE.as_json() | change)
    assert refusal.value.setting == setting
