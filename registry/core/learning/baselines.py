"""Rules that a model has to beat."""

import numpy as np
import pyarrow as pa
lazy from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from registry.core import arrays
from registry.core.claims import Task
from registry.core.errors import InputError
from registry.core.learning.menu import Lesson, Menu, Parameter, Predictor
from registry.core.learning.persistence import last_known
from registry.core.scoring import Predictions
from registry.core.scoring.metrics import CLASSES, NUMBERS
from registry.core.table import Kind, kind_of

BASELINES = Menu()


@BASELINES.offer("mean", "Mean", NUMBERS)
def mean(lesson: Lesson) -> Predictor:
    """Always the mean of the training rows."""
    return _always(_typical(lesson, lesson.truth))


@BASELINES.offer("median", "Median", NUMBERS)
def median(lesson: Lesson) -> Predictor:
    """Always the median of the training rows."""
    return _always(Predictions(np.median(lesson.truth, keepdims=True)))


@BASELINES.offer("majority", "Majority class", CLASSES)
def majority(lesson: Lesson) -> Predictor:
    """Always the commonest class of the training rows, with certainty."""
    return _always(_certain(lesson, _typical(lesson, lesson.truth).values))


@BASELINES.offer("class-prior", "Class prior", CLASSES)
def class_prior(lesson: Lesson) -> Predictor:
    """The commonest class, with each class's share of the training rows as its probability."""
    return _always(_typical(lesson, lesson.truth))


@BASELINES.offer(
    "persistence",
    "Persistence",
    NUMBERS + CLASSES,
    Parameter(
        "horizon", "Horizon", "number", 0.0, 0, 1e9, hint="In days, or the date column's own unit. 0 is one step."
    ),
)
def persistence(lesson: Lesson, horizon: float) -> Predictor:
    """The last value known one horizon earlier in the same group, or else the training mean or commonest class."""
    if not lesson.roles.date:
        raise InputError("Persistence needs a date. Name the column that holds it.", setting="date")
    fallback = _typical(lesson, lesson.truth).values[0]

    def predict(table: pa.Table) -> Predictions:
        known = last_known(lesson.history, table, lesson.roles, lesson.target, horizon)
        values = np.where(np.isnan(known), fallback, known)
        return Predictions(values) if lesson.target.task == Task.REGRESSION else _certain(lesson, values)

    return predict


@BASELINES.offer(
    "threshold",
    "Threshold rule",
    NUMBERS + CLASSES,
    Parameter("column", "Column", "column"),
    Parameter("at", "Threshold", "number", hint="Leave blank to learn it from the training rows."),
    Parameter("positive_when", "Positive when", "choice", "learnt", choices=("learnt", "above", "at-or-below")),
)
def threshold(lesson: Lesson, column: str, at: float | None, positive_when: str) -> Predictor:
    """Cuts one column in two, and predicts what is typical of the training rows on each side."""
    if kind_of(lesson.train, column) is Kind.TEXT:
        raise InputError(f"A threshold needs a column of numbers, and “{column}” holds text.", setting="column")
    if positive_when != "learnt" and lesson.target.task != Task.BINARY:
        raise InputError("Only a binary target has a positive side.", setting="positive_when")
    values = arrays.numbers(lesson.train[column])
    cut = _best_cut(lesson, values) if at is None else at
    sides = _sides(values, cut)
    by_side = [lesson.truth[sides == side] for side in (0, 1)]
    rule = Predictions.joined([_typical(lesson, t if len(t) else lesson.truth) for t in (*by_side, lesson.truth)])
    if positive_when != "learnt":
        rule.values[:2] = (0, 1) if positive_when == "above" else (1, 0)
    return lambda table: rule.take(_sides(arrays.numbers(table[column]), cut))


def _sides(values: np.ndarray, cut: float) -> np.ndarray:
    """0 at or below, 1 above, 2 unknown."""
    return np.where(np.isnan(values), 2, values > cut)


def _best_cut(lesson: Lesson, values: np.ndarray) -> float:
    known = np.isfinite(values)
    levels, ranks = np.unique(values[known], return_inverse=True)
    if len(levels) < 2:
        return np.inf
    kind = DecisionTreeRegressor if lesson.target.task == Task.REGRESSION else DecisionTreeClassifier
    # Trees work in single precision, which would merge close values; their ranks stay apart.
    stump = kind(max_depth=1).fit(ranks[:, None], lesson.truth[known]).tree_
    return float(np.interp(stump.threshold[0], np.arange(len(levels)), levels)) if stump.node_count > 1 else np.inf


def _typical(lesson: Lesson, truth: np.ndarray) -> Predictions:
    """One prediction: the mean, or the commonest class with the share of each."""
    if lesson.target.task == Task.REGRESSION:
        return Predictions(truth.mean(keepdims=True))
    shares = np.bincount(truth.astype(np.intp), minlength=len(lesson.target.classes))[None] / len(truth)
    return Predictions(shares.argmax(axis=1), shares)


def _certain(lesson: Lesson, positions: np.ndarray) -> Predictions:
    return Predictions(positions.astype(np.intp), np.eye(len(lesson.target.classes))[positions.astype(np.intp)])


def _always(prediction: Predictions) -> Predictor:
    return lambda table: prediction.take(np.zeros(len(table), dtype=np.intp))
