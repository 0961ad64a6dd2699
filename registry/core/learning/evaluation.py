"""Cross-validation in two steps, so that each fold can be a job of its own: fit the folds, then summarise them."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from registry.core.claims import Claim
from registry.core.learning.workflow import Workflow, fit
from registry.core.roles import Roles
from registry.core.scoring import Cases, Metric, Predictions, Target, metrics_for, resampling_units, score_predictions
from registry.core.scoring.diagnostics import diagnostics
from registry.core.splitting.assignment import Split

Json = dict[str, Any]

#: The training score is taken on an even sample of this many rows, since some models predict as slowly as they learn.
TRAINING_SAMPLE = 10_000


@dataclass(frozen=True)
class FittedFold:
    #: For the split's validation rows, in their order.
    predictions: Predictions
    #: By metric. Empty for a model that was fitted elsewhere.
    training: Mapping[str, float | None]


@dataclass(frozen=True)
class Study:
    """Development rows, and how to read them."""

    table: pa.Table
    roles: Roles
    target: Target

    @cached_property
    def truth(self) -> np.ndarray:
        return self.target.encode(self.table[self.roles.target])

    def cases(self, rows: np.ndarray, predictions: Predictions) -> Cases:
        truth = self.truth[rows]
        return Cases.of(self.target, truth, predictions).take(np.flatnonzero(~np.isnan(truth)))

    def fit_fold(self, workflow: Workflow, split: Split) -> FittedFold:
        table = self._narrowed(workflow)
        predict = fit(workflow, table.take(split.train), roles=self.roles, target=self.target, history=table)
        sample = split.train[:: 1 + len(split.train) // (TRAINING_SAMPLE + 1)]
        seen = self.cases(sample, predict(table.take(sample)))
        training = {metric.key: metric.score(seen).value for metric in metrics_for(self.target.task)}
        return FittedFold(predict(table.take(split.validation)), training)

    def by_fold(self, metric: Metric, splits: Sequence[Split], fitted: Sequence[FittedFold]) -> Json:
        """The metric on each fold, with its mean and standard deviation over the folds where it is defined."""
        pairs = zip(splits, fitted, strict=True)
        scores = [metric.score(self.cases(split.validation, fold.predictions)) for split, fold in pairs]
        training = [fold.training.get(metric.key) for fold in fitted]
        defined = [score.value for score in scores if score.value is not None]
        return {
            "mean": _mean(defined),
            "spread": statistics.stdev(defined) if len(defined) > 1 else None,
            "why": None if defined else scores[0].why,
            "undefined": len(scores) - len(defined),
            "training_mean": _mean([value for value in training if value is not None]),
            "folds": [
                {"name": split.name, "training": seen, "validation": score.value, "why": score.why}
                for split, seen, score in zip(splits, training, scores, strict=True)
            ],
        }

    def summarise(
        self,
        splits: Sequence[Split],
        fitted: Sequence[FittedFold],
        *,
        baseline: Workflow,
        metric: Metric,
        claim: Claim,
        protect: Sequence[str] | None = None,
        subgroups: Sequence[str] = (),
    ) -> Json:
        """Every metric of the task, `metric` first: by fold, pooled, and in `comparison` with the baseline."""
        reference = [self.fit_fold(baseline, split) for split in splits]
        metrics = list(dict.fromkeys([metric, *metrics_for(self.target.task)]))
        rows = np.concatenate([split.validation for split in splits])
        predictions = Predictions.joined([fold.predictions for fold in fitted])
        comparison = score_predictions(
            target=self.target,
            labels=self.table[self.roles.target].take(rows),
            predictions=predictions,
            baseline=Predictions.joined([fold.predictions for fold in reference]),
            units=resampling_units(self.table, self.roles, claim, protect).take(rows),
            metrics=[each.key for each in metrics],
            subgroups={name: self.table[name].take(rows) for name in subgroups},
            folds=np.repeat(np.arange(len(splits)), [len(split.validation) for split in splits]),
        )
        together = self.cases(rows, predictions)
        return {
            "metric": metric.key,
            "folds": [{"name": s.name, "training": len(s.train), "validation": len(s.validation)} for s in splits],
            "scores": {each.key: self.by_fold(each, splits, fitted) for each in metrics},
            "baseline_scores": {each.key: self.by_fold(each, splits, reference) for each in metrics},
            "pooled": {each.key: each.score(together).value for each in metrics},
            "comparison": comparison,
            "constant": all(fold.predictions.are_all_alike for fold in fitted),
            **(diagnostics(together) if comparison["rows"] else {}),
        }

    def _narrowed(self, workflow: Workflow) -> pa.Table:
        needed = {*workflow.columns, *self.roles.columns("target", "date", "label_time", "group", "site")}
        return self.table.select([name for name in self.table.column_names if name in needed])


def _mean(values: Sequence[float]) -> float | None:
    return statistics.fmean(values) if values else None
