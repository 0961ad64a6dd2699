"""The metrics.

Each is a formula over totals that add up across rows. A score is the formula on the totals of all rows, and a
resample is the same formula on a weighted sum of each unit's totals, so both come from one definition.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

from registry.core.claims import Task
from registry.core.errors import InputError
from registry.core.scoring import totals
from registry.core.scoring.totals import Cases, Tally

#: Takes totals with a first axis of resamples, and gives a score for each; not finite where it is undefined.
Formula = Callable[[np.ndarray], np.ndarray]

NUMBERS = (Task.REGRESSION,)
CLASSES = (Task.BINARY, Task.MULTICLASS)


class Better(StrEnum):
    HIGHER = "higher"
    LOWER = "lower"
    NEARER_ZERO = "nearer zero"


class Score(NamedTuple):
    value: float | None
    #: Why there is no value.
    why: str | None = None


@dataclass(frozen=True)
class Metric:
    key: str
    label: str
    tasks: tuple[Task, ...]
    better: Better
    tally: Tally
    formula: Formula
    undefined_when: str = "the values are too large to add up"
    needs_probabilities: bool = False
    in_target_unit: bool = False
    #: One line for a newcomer.
    meaning: str = field(kw_only=True)

    @property
    def explanation(self) -> str:
        return f"{self.meaning} {self.better.capitalize()} is better."

    def score(self, cases: Cases) -> Score:
        if not len(cases.truth):
            return Score(None, "there are no rows with a usable target")
        if self.needs_probabilities and cases.probabilities is None:
            return Score(None, "it needs a probability for each class, and none were given")
        with np.errstate(all="ignore"):
            value = float(self.formula(self.tally(cases, None))[0])
        return Score(value) if np.isfinite(value) else Score(None, self.undefined_when)

    @property
    def within_folds(self) -> Metric:
        """The same score. A resample can leave a fold one unit, over whose small variance R² would run wild."""
        return replace(self, tally=totals.explained, formula=_mean) if self.formula is _r2 else self

    def gain(self, score: np.ndarray | float, baseline: np.ndarray | float) -> Any:
        """How much better than the baseline a score is: above zero is better, whichever way the metric runs."""
        if self.better is Better.NEARER_ZERO:
            return np.abs(baseline) - np.abs(score)
        return np.subtract(score, baseline) if self.better is Better.HIGHER else np.subtract(baseline, score)


METRICS: dict[str, Metric] = {}


def metrics_for(task: Task) -> list[Metric]:
    return [metric for metric in METRICS.values() if task in metric.tasks]


def default_metric(task: Task) -> Metric:
    return METRICS[{Task.REGRESSION: "r2", Task.BINARY: "roc-auc", Task.MULTICLASS: "balanced-accuracy"}[task]]


def error_metric(task: Task) -> Metric | None:
    """The error in the target's own unit that stands beside a skill score."""
    return METRICS["mae"] if task == Task.REGRESSION else None


def require_metric(key: str, task: Task) -> Metric:
    if key in METRICS and task in METRICS[key].tasks:
        return METRICS[key]
    choices = ", ".join(metric.key for metric in metrics_for(task))
    raise InputError(f"“{key}” is not a metric for a {task} target. Choose from {choices}.", setting="metric")


def _register(*metrics: Metric) -> None:
    METRICS.update({metric.key: metric for metric in metrics})


def _mean(sums: np.ndarray) -> np.ndarray:
    return sums[:, 1] / sums[:, 0]


def _root_mean(sums: np.ndarray) -> np.ndarray:
    return np.sqrt(_mean(sums))


def _r2(sums: np.ndarray) -> np.ndarray:
    rows, squared_error, total, squares = sums.T
    variation = squares - total**2 / rows
    return 1 - squared_error / np.where(variation > 1e-12 * squares, variation, np.nan)


def _accuracy(counts: np.ndarray) -> np.ndarray:
    right, observed, _ = counts.swapaxes(0, 1)
    return right.sum(axis=1) / observed.sum(axis=1)


def _balanced_accuracy(counts: np.ndarray) -> np.ndarray:
    right, observed, _ = counts.swapaxes(0, 1)
    present = np.count_nonzero(observed, axis=1)
    return np.nansum(right / observed, axis=1) / np.where(present > 1, present, np.nan)


def _over_classes(shares: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The positive class's share, or of many classes the mean over those that were observed or predicted."""
    if shares.shape[1] == 2:
        return shares[:, 1]
    return np.nansum(shares, axis=1) / np.count_nonzero(counts.sum(axis=1), axis=1)


def _precision(counts: np.ndarray) -> np.ndarray:
    right, _, predicted = counts.swapaxes(0, 1)
    return _over_classes(right / predicted, counts)


def _recall(counts: np.ndarray) -> np.ndarray:
    right, observed, _ = counts.swapaxes(0, 1)
    return _over_classes(right / observed, counts)


def _f1(counts: np.ndarray) -> np.ndarray:
    right, observed, predicted = counts.swapaxes(0, 1)
    return _over_classes(2 * right / (observed + predicted), counts)


def _over_rankings(scores: np.ndarray, ranked: np.ndarray) -> np.ndarray:
    """The mean over the classes that have rows both in and out of them."""
    defined = (ranked.sum(axis=-1) > 0).all(axis=-1)
    return np.where(defined, scores, 0).sum(axis=1) / defined.sum(axis=1)


def _roc_auc(ranked: np.ndarray) -> np.ndarray:
    negatives, positives = ranked[:, :, 0], ranked[:, :, 1]
    outranked = (negatives * (positives.cumsum(axis=-1) - positives / 2)).sum(axis=-1)
    return _over_rankings(outranked / (positives.sum(axis=-1) * negatives.sum(axis=-1)), ranked)


def _average_precision(ranked: np.ndarray) -> np.ndarray:
    positives = ranked[:, :, 1]
    precision = positives.cumsum(axis=-1) / np.maximum(ranked.sum(axis=2).cumsum(axis=-1), 1)
    return _over_rankings((positives * precision).sum(axis=-1) / positives.sum(axis=-1), ranked)


_ONE_CLASS = "the rows hold only one class"
_HIGHER, _LOWER = Better.HIGHER, Better.LOWER

_register(
    Metric(
        "mae",
        "MAE",
        NUMBERS,
        _LOWER,
        totals.absolute_errors,
        _mean,
        in_target_unit=True,
        meaning="Mean absolute error: how far a prediction is from the truth, on average.",
    ),
    Metric(
        "rmse",
        "RMSE",
        NUMBERS,
        _LOWER,
        totals.squared_errors,
        _root_mean,
        in_target_unit=True,
        meaning="Root mean squared error: the typical size of a miss, with large misses counting for more.",
    ),
    Metric(
        "r2",
        "R²",
        NUMBERS,
        _HIGHER,
        totals.variation,
        _r2,
        "the target does not vary",
        meaning="The share of the target's variation that is explained: 1 is perfect, and 0 only matches its mean.",
    ),
    Metric(
        "bias",
        "Bias",
        NUMBERS,
        Better.NEARER_ZERO,
        totals.signed_errors,
        _mean,
        in_target_unit=True,
        meaning="The mean of predicted less observed: above zero, the predictions run high.",
    ),
    Metric(
        "accuracy",
        "Accuracy",
        CLASSES,
        _HIGHER,
        totals.hits,
        _accuracy,
        meaning="The share of rows that are given the right class.",
    ),
    Metric(
        "balanced-accuracy",
        "Balanced accuracy",
        CLASSES,
        _HIGHER,
        totals.hits,
        _balanced_accuracy,
        _ONE_CLASS,
        meaning="The share of each class that is got right, averaged so that rare classes count equally.",
    ),
    Metric(
        "precision",
        "Precision",
        CLASSES,
        _HIGHER,
        totals.hits,
        _precision,
        "no row is predicted positive",
        meaning="Of the rows predicted to be in a class, the share that are.",
    ),
    Metric(
        "recall",
        "Recall",
        CLASSES,
        _HIGHER,
        totals.hits,
        _recall,
        "no row is positive",
        meaning="Of the rows that are in a class, the share that are found.",
    ),
    Metric(
        "f1",
        "F1",
        CLASSES,
        _HIGHER,
        totals.hits,
        _f1,
        "no row is positive or predicted positive",
        meaning="Precision and recall in one score from 0 to 1, which is high only if both are.",
    ),
    Metric(
        "roc-auc",
        "ROC AUC",
        CLASSES,
        _HIGHER,
        totals.rankings,
        _roc_auc,
        _ONE_CLASS,
        needs_probabilities=True,
        meaning="How often a row in the class is ranked above one outside it: 0.5 is guessing, and 1 is perfect.",
    ),
    Metric(
        "average-precision",
        "Average precision",
        CLASSES,
        _HIGHER,
        totals.rankings,
        _average_precision,
        _ONE_CLASS,
        needs_probabilities=True,
        meaning="How well a class's rows are ranked first: guessing scores the class's share, and 1 is perfect.",
    ),
    Metric(
        "log-loss",
        "Log loss",
        CLASSES,
        _LOWER,
        totals.log_losses,
        _mean,
        needs_probabilities=True,
        meaning="How far the probabilities are from what happened, with confident mistakes costing most.",
    ),
    Metric(
        "brier",
        "Brier score",
        CLASSES,
        _LOWER,
        totals.brier_losses,
        _mean,
        needs_probabilities=True,
        meaning="The mean squared gap between the probabilities and what happened: 0 is perfect.",
    ),
)
