from datetime import UTC, datetime, timedelta

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from registry.core.claims import Claim, Task
from registry.core.errors import InputError
from registry.core.hashing import canonical
from registry.core.learning import MODELS, Workflow, fit_predict
from registry.core.learning.evaluation import Study
from registry.core.roles import Roles
from registry.core.scoring import METRICS, Target
from registry.core.splitting.assignment import Split

ROLES = Roles(target="y", date="day", group="plot")
NUMBER = Target(task=Task.REGRESSION)
QUICK = {"random-forest": {"n_estimators": 5}, "gradient-boosting": {"max_iter": 5}, "threshold": {"column": "x"}}


def made(task, rows=90):
    random = np.random.default_rng(0)
    x = random.normal(size=rows)
    y = {Task.REGRESSION: 3 * x, Task.BINARY: x > 0.3, Task.MULTICLASS: np.digitize(x, [-0.5, 0.5]).astype(str)}[task]
    soil = random.choice(["clay", "sand", None], rows).tolist()
    table = pa.table({"x": x, "soil": soil, "day": np.arange(float(rows)), "plot": ["a"] * rows, "y": y})
    return table, Target.of(table["y"], task)


def predicted(workflow, train, apply, target=NUMBER, roles=ROLES, **more):
    return fit_predict(workflow, train, apply, roles=roles, target=target, **more)


@pytest.mark.parametrize(("key", "task"), [(key, task) for key, model in MODELS.items() for task in model.tasks])
def test_every_model_predicts_unlabelled_rows_and_each_row_by_itself(key, task):
    table, target = made(task)
    workflow, apply = Workflow(key, QUICK.get(key, {}), ["x", "soil"]), table.slice(60).drop_columns("y")
    together = predicted(workflow, table.slice(0, 60), apply, target)
    alone = predicted(workflow, table.slice(0, 60), apply.slice(29), target)
    assert np.isfinite(together.values).all()
    assert alone.values[0] == pytest.approx(together.values[29])
    assert task == Task.REGRESSION or together.probabilities.sum(axis=1) == pytest.approx(np.ones(30))


def test_a_blank_predictor_is_filled_from_the_training_rows_and_a_new_category_is_tolerated():
    train = pa.table({"x": [0.0, 1.0, 2.0], "soil": ["clay"] * 3, "y": [0.0, 2.0, 4.0]})
    apply = pa.table({"x": [None, 100.0], "soil": ["peat", None]})
    assert predicted(Workflow("linear", {}, ["x", "soil"]), train, apply).values == pytest.approx([2, 200])


def test_a_class_absent_from_training_gets_no_probability():
    table, target = made(Task.MULTICLASS)
    train = table.filter(pa.array(np.array(table["y"]) != "0"))
    assert predicted(Workflow("logistic", {}, ["x"]), train, table, target).probabilities[:, 0].max() == 0


def test_a_smaller_c_shrinks_a_logistic_models_weights():
    table, target = made(Task.BINARY)
    shrunk, free = (predicted(Workflow("logistic", {"C": c}, ["x"]), table, table, target) for c in (1e-4, 1e4))
    assert np.ptp(shrunk.probabilities[:, 1]) < 0.05 < 0.95 < np.ptp(free.probabilities[:, 1])


def test_a_decision_threshold_moves_the_classes():
    table, target = made(Task.BINARY)
    answers = predicted(Workflow("logistic", {}, ["x"], threshold=0.1), table, table, target)
    assert answers.values.tolist() == (answers.probabilities[:, 1] >= 0.1).tolist()


def test_a_threshold_rule_learns_its_cut_or_takes_the_stated_one():
    table, target = made(Task.BINARY)
    stated = Workflow("threshold", {"column": "x", "at": 1, "positive_when": "at-or-below"})
    assert (
        predicted(Workflow("threshold", {"column": "x"}), table, table, target).values.tolist()
        == table["y"].to_pylist()
    )
    assert predicted(stated, table, table, target).values.tolist() == (np.array(table["x"]) <= 1).tolist()


@pytest.mark.parametrize(
    ("workflow", "message"),
    [
        (Workflow("logistic"), "not a model for a regression target. Choose from mean"),
        (Workflow("tree", {"depth": 3}), "no parameter “depth”. It takes max_depth"),
        (Workflow("tree", {"max_depth": 2.5}), "a whole number from 1 to 100"),
        (Workflow("linear", {"alpha": "nan"}), "must be a number"),
        (Workflow("linear", {}, ["y"]), "is the target"),
        (Workflow("linear"), "at least one predictor"),
        (Workflow("threshold", {"column": "soil"}), "holds text"),
        (Workflow("k-nearest-neighbours", {"n_neighbors": 91}, ["x"]), "only 90 rows"),
    ],
)
def test_an_impossible_workflow_is_refused_with_the_cause(workflow, message):
    table, _ = made(Task.REGRESSION)
    with pytest.raises(InputError, match=message):
        predicted(workflow, table, table)


VISITS = st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 9), st.integers(0, 4)), min_size=1, max_size=12)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(VISITS, st.integers(0, 3))
def test_persistence_takes_the_latest_value_of_the_group_that_was_known_in_time(visits, horizon):
    def day(number):
        return datetime(2024, 1, 1, tzinfo=UTC) + timedelta(number)

    table = pa.Table.from_pylist(
        [{"plot": plot, "day": day(at), "seen": day(at + lag), "y": float(at)} for plot, at, lag in visits]
    )
    roles, mean = Roles(target="y", date="day", group="plot", label_time="seen"), np.mean(table["y"])
    expected = [
        max((at for other, at, lag in visits if other == plot and at + max(horizon, lag, 1) <= now), default=mean)
        for plot, now, _ in visits
    ]
    answers = predicted(Workflow("persistence", {"horizon": horizon}), table, table.drop_columns("y"), roles=roles)
    assert answers.values == pytest.approx(expected)


def test_a_summary_leaves_an_undefined_fold_out_of_the_mean_and_says_why():
    table, target = made(Task.BINARY)
    study, negatives = Study(table, ROLES, target), np.flatnonzero(np.array(table["x"])[:30] < 0)
    splits = [Split("1", np.arange(30, 90), negatives), Split("2", np.arange(60), np.arange(60, 90))]
    fitted = [study.fit_fold(Workflow("logistic", {}, ["x"]), split) for split in splits]
    summary = study.summarise(
        splits, fitted, baseline=Workflow("majority"), metric=METRICS["roc-auc"], claim=Claim.NEW_ROW
    )
    scores = summary["scores"]["roc-auc"]
    assert (scores["mean"], scores["undefined"], scores["folds"][0]["why"]) == (1, 1, "the rows hold only one class")
    assert np.sum(summary["confusion"]["counts"]) == len(negatives) + 30
    assert canonical(summary)


def test_text_columns_alone_are_enough_to_learn_from():
    table = pa.table({"soil": ["clay", "sand", None] * 2, "y": [1.0, 5.0, 9.0] * 2})
    assert predicted(Workflow("linear", {}, ["soil"]), table, table).values[:3] == pytest.approx([1, 5, 9])
