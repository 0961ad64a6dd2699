import numpy as np
import pytest
from sklearn import metrics as sk

from registry.core.claims import Task
from registry.core.scoring import METRICS, Cases, Target, metrics_for
from registry.core.scoring.diagnostics import diagnostics
from registry.core.scoring.intervals import Resampler

ROWS = 400


def made_cases(task, rows=ROWS, seed=0, digits=2):
    random = np.random.default_rng(seed)
    if task == Task.REGRESSION:
        truth = 1e7 + random.normal(size=rows)
        return Cases(Target(task=task), truth, truth + random.normal(0.2, 1, rows), None)
    classes = ("a", "b") if task == Task.BINARY else ("a", "b", "c")
    truth = random.integers(len(classes), size=rows)
    weights = 0.01 + (random.random((rows, len(classes))) + 0.4 * np.eye(len(classes))[truth]).round(digits)
    chances = weights / weights.sum(axis=1, keepdims=True)
    return Cases(Target(task=task, classes=classes), truth.astype(float), chances.argmax(axis=1), chances)


def reference(key, cases):
    truth, predicted, binary = cases.truth, cases.predicted, cases.target.task == Task.BINARY
    chances = cases.probabilities[:, 1] if binary else cases.probabilities
    average = "binary" if binary else "macro"
    return {
        "mae": lambda: sk.mean_absolute_error(truth, predicted),
        "rmse": lambda: sk.root_mean_squared_error(truth, predicted),
        "r2": lambda: sk.r2_score(truth, predicted),
        "bias": lambda: 2 * (sk.mean_pinball_loss(truth, predicted, alpha=0) - sk.mean_pinball_loss(truth, predicted)),
        "accuracy": lambda: sk.accuracy_score(truth, predicted),
        "balanced-accuracy": lambda: sk.balanced_accuracy_score(truth, predicted),
        "precision": lambda: sk.precision_score(truth, predicted, average=average),
        "recall": lambda: sk.recall_score(truth, predicted, average=average),
        "f1": lambda: sk.f1_score(truth, predicted, average=average),
        "roc-auc": lambda: sk.roc_auc_score(truth, chances, multi_class="ovr"),
        "average-precision": lambda: sk.average_precision_score(truth, chances),
        "log-loss": lambda: sk.log_loss(truth, chances),
        "brier": lambda: sk.brier_score_loss(truth, chances),
    }[key]()


EVERY_METRIC = [(task, metric.key) for task in Task for metric in metrics_for(task)]


@pytest.mark.parametrize(("task", "key"), EVERY_METRIC)
def test_each_metric_agrees_with_scikit_learn(task, key):
    cases = made_cases(task)
    assert METRICS[key].score(cases).value == pytest.approx(reference(key, cases), rel=1e-7)


@pytest.mark.parametrize(("task", "key"), EVERY_METRIC)
def test_a_resample_scores_as_its_repeated_rows_would(task, key):
    cases, units = made_cases(task, rows=60), np.arange(60) % 12
    copies = np.array([0, 3, 1, 0, 2, 1, 1, 0, 0, 2, 1, 1])
    with np.errstate(invalid="ignore"):
        resampled = METRICS[key].formula(np.tensordot(copies[None], METRICS[key].tally(cases, units), 1))
    assert resampled[0] == pytest.approx(reference(key, cases.take(np.repeat(np.arange(60), copies[units]))))


@pytest.mark.parametrize("key", ["roc-auc", "average-precision"])
def test_a_long_ranking_resampled_in_steps_stays_close_to_the_exact_score(key):
    cases, units = made_cases(Task.BINARY, rows=20_000, digits=9), np.arange(20_000) % 20
    resampler = Resampler(units)
    copies = resampler._weights[0][resampler._bundle_of_row].astype(int)
    exact = reference(key, cases.take(np.repeat(np.arange(20_000), copies)))
    assert resampler.scores(METRICS[key], cases)[0] == pytest.approx(exact, abs=3e-4)


@pytest.mark.parametrize(
    ("key", "why"),
    [
        ("roc-auc", "the rows hold only one class"),
        ("balanced-accuracy", "the rows hold only one class"),
        ("recall", "no row is positive"),
    ],
)
def test_rows_without_a_positive_give_an_undefined_score_with_the_reason(key, why):
    cases = made_cases(Task.BINARY)
    assert METRICS[key].score(cases.take(np.flatnonzero(cases.truth == 0))) == (None, why)


def test_r2_of_a_constant_target_is_undefined():
    cases = Cases(Target(task=Task.REGRESSION), np.full(7, 0.1), np.arange(7.0), None)
    assert METRICS["r2"].score(cases) == (None, "the target does not vary")


def test_a_class_that_development_never_showed_counts_as_a_miss():
    target = Target(task=Task.MULTICLASS, classes=("a", "b", "c"))
    cases = Cases(target, np.array([0.0, 3.0]), np.array([0, 1]), np.eye(3)[[0, 1]])
    assert (METRICS["accuracy"].score(cases).value, METRICS["brier"].score(cases).value) == (0.5, 1.0)


def test_the_confusion_table_leaves_out_a_class_that_development_never_showed():
    cases = Cases(Target(task=Task.MULTICLASS, classes=("a", "b")), np.array([1.0, 2.0]), np.array([0, 0]), None)
    assert diagnostics(cases)["confusion"]["counts"] == [[0, 0], [1, 0]]
