"""What holds for every check, each on a table with a fault of its own."""

import json
from dataclasses import replace
from functools import cache
from typing import get_args

import numpy as np
import pyarrow as pa
import pytest

from audit.checks import CHECKS, Design, run_audit
from audit.checks.check import Remedy
from audit.reports.pictures import draw
from benchmarks.faults import FAULTS
from registry.core.table import SIDE, Side, with_column
from tests.checks.helpers import findings, planted

pytestmark = pytest.mark.parametrize("name", CHECKS)


@cache
def case(name):
    trial, _ = planted(next(fault for fault in FAULTS if FAULTS[fault].check == name))
    return *trial.read(), trial.design


def audit(name, table, design):
    report = run_audit(table, case(name)[1], design, only=CHECKS[name].family)
    assert report.crashed == []
    return report


def as_bytes(report):
    return json.dumps(report.as_json(), allow_nan=False)


def test_it_explains_itself(name):
    check = CHECKS[name]
    assert all(text.endswith(".") for text in (check.sees, check.harm, check.repair, check.false_alarm))
    assert check.remedies
    assert set(check.remedies) <= set(get_args(Remedy))


def test_it_is_repeatable_and_leaves_its_input_untouched(name):
    table, _, design = case(name)
    copy = table.take(np.arange(len(table)))
    first, second = audit(name, table, design), audit(name, table, design)
    assert findings(first, name)
    assert as_bytes(first) == as_bytes(second)
    assert table.equals(copy)


def test_it_is_indifferent_to_row_order(name):
    table, _, design = case(name)
    order = np.random.default_rng(0).permutation(len(table))

    def seen(report, positions):
        # Which of two copies is the extra one does depend on which comes first.
        same_rows = CHECKS[name].counts != "extra copies"
        return [
            (f.columns, f.count, same_rows and sorted(positions[f.rows])) for f in report.findings if f.check == name
        ]

    assert seen(audit(name, table.take(order), design), order) == seen(
        audit(name, table, design), np.arange(len(table))
    )


@pytest.mark.parametrize("size", [0, 1, 2, 5])
def test_it_copes_with_tiny_input(name, size):
    table, _, design = case(name)
    report = audit(name, table.slice(0, size), design)
    assert json.loads(as_bytes(report))["rows"] == size


@pytest.mark.parametrize("everything", [False, True])
def test_it_is_blind_to_sealed_labels(name, everything):
    table, roles, design = case(name)
    sealed = (table[SIDE].to_numpy() == Side.TEST) | everything
    design, forged = replace(design, sealed=sealed), table
    for label in [
        *roles.columns("target", "label_time"),
        *(design.derivation.outcome_columns if design.derivation else ()),
    ]:
        others = [
            value if value is None or not hidden else forge(value)
            for value, hidden in zip(table[label].to_pylist(), sealed, strict=True)
        ]
        forged = with_column(forged, label, pa.array(others, table[label].type))
    assert not forged.equals(table)
    assert as_bytes(audit(name, forged, design)) == as_bytes(audit(name, table, design))


def forge(value):
    return -9999 - abs(value) if isinstance(value, float) else value.replace(year=2040, day=1)


def test_it_is_accounted_for_and_its_pictures_draw(name):
    table, _, design = case(name)
    bare = audit(name, table, Design(sealed=np.ones(len(table), bool)))
    assert (name in bare.passed) != (name in {each.check for each in (*bare.findings, *bare.not_checked)})
    for finding in json.loads(as_bytes(audit(name, table, design)))["findings"]:
        if finding["check"] == name and finding["picture"]:
            assert draw(finding["picture"]).rows
