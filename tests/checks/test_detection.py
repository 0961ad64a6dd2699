import numpy as np
import pytest

from audit.checks import Severity
from benchmarks.faults import FAULTS
from benchmarks.lookalikes import LOOKALIKES
from benchmarks.tables import Shape
from benchmarks.trials import Trial
from registry.core.claims import Task
from tests.checks.helpers import findings, planted


@pytest.mark.parametrize("name", FAULTS)
def test_a_planted_fault_is_found_among_gaps_and_whole_numbers(name):
    trial, columns = planted(name, Shape(rows=600, gaps=0.05, whole=0.3))
    assert FAULTS[name].is_found(trial.audit(), columns)


@pytest.mark.parametrize("task", [Task.REGRESSION, Task.MULTICLASS])
@pytest.mark.parametrize("name", LOOKALIKES)
def test_an_honest_table_gets_no_error_or_warning(name, task):
    trial = Trial.start(Shape(rows=600, task=task))
    LOOKALIKES[name](trial)
    report = trial.audit()
    assert [each.message for each in report.findings if each.severity is not Severity.NOTE] == report.crashed == []


def test_a_proxy_is_found_in_twenty_rows():
    trial, _ = planted("target_measured_again", Shape(rows=20))
    report = trial.audit()
    assert [each["columns"] for each in findings(report, "target-proxy")] == [["again"]]
    assert report.ranking[0]["column"] == "again"


def test_a_formula_names_only_its_terms_in_a_wide_table():
    trial, columns = planted("mix_of_four", Shape(rows=300, measures=150))
    assert [each["columns"] for each in findings(trial.audit(), "target-formula")] == [columns]


def test_a_copy_of_the_target_does_not_hide_a_formula():
    trial, columns = planted("price_times_quantity")
    trial.table["copy"] = trial.table.target
    assert [sorted(each["columns"]) for each in findings(trial.audit(), "target-formula")] == [columns]


def test_a_predictor_that_misses_by_little_more_than_rounding_makes_no_formula():
    trial = Trial.start(Shape(rows=50))
    trial.table["index"] = (0.15 * trial.score + 0.002 * trial.table.m0 / trial.table.m0.std()).round(2)
    report = trial.audit()
    assert findings(report, "target-proxy")
    assert not findings(report, "target-formula")


def test_chance_repeats_of_closely_correlated_columns_are_no_duplicates():
    trial = Trial.start(Shape(rows=30_000, split=False))
    LOOKALIKES["few_predictors_that_go_together"](trial)
    assert trial.table.duplicated(["length", "width", "height"]).any()
    assert not findings(trial.audit(), "duplicate-rows")


def test_a_large_table_is_judged_on_rows_outside_the_sample():
    trial = Trial.start(Shape(rows=60_000, measures=5, categories=0))
    trial.table["gauge"] = (trial.score + trial.noise(0.1)).round(3)
    trial.table.loc[59_999, [*trial.predictors, "gauge"]] = trial.table.loc[0, [*trial.predictors, "gauge"]]
    report = trial.audit()
    assert [each["rows"] for each in findings(report, "duplicate-rows")] == [[60_000]]
    assert [each["count"] for each in findings(report, "target-proxy")] == [60_000]


def test_a_column_that_is_nearly_all_one_value_is_no_subject():
    trial = Trial.start(Shape(rows=3_000, task=Task.BINARY))
    contacted = trial.some(0.04)
    trial.table["days"] = np.where(contacted, trial.random.integers(20, size=3_000), 500)
    trial.table.loc[contacted, "target"] = trial.table.days[contacted] % 2
    assert not findings(trial.audit(), "undeclared-group")


def test_classes_coded_as_numbers_are_still_classes():
    trial = Trial.start(Shape(rows=900, task=Task.MULTICLASS))
    trial.table["target"] = trial.table.target.map({"poor": 0, "fair": 1, "good": 2})
    trial.table.loc[(trial.table.fold == "2") & (trial.table.target == 0), "target"] = 2
    trial.table["appeal"] = np.where((trial.table.target == 1) & trial.some(0.3), trial.noise().round(2), np.nan)
    report = trial.audit()
    assert [(each["severity"], each["count"]) for each in findings(report, "fold-lacks-class")] == [("warning", 1)]
    assert [each["columns"] for each in findings(report, "missingness-reveals-target")] == [["appeal"]]


def test_a_trait_of_a_declared_group_is_no_second_group():
    trial = Trial.start(Shape(rows=400, split=False))
    plot = trial.table.group.factorize()[0]
    trial.table["age"] = 40 + plot % 25
    trial.set_target(trial.noise(0.2) + trial.random.standard_normal(50)[plot])
    assert not findings(trial.audit(), "undeclared-group")


@pytest.mark.parametrize("scale", [1e-300, 1e300])
def test_the_size_of_the_target_does_not_matter(scale):
    trial, _ = planted("blank_when_high")
    usual = trial.audit().ranking
    trial.table["target"] *= scale
    report = trial.audit()
    assert (report.crashed, report.ranking) == ([], usual)
