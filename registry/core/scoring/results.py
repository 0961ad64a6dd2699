"""A set of predictions judged beside a baseline's, as JSON that holds nothing by row."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from registry.core.scoring.intervals import LEVEL, RESAMPLES, Resampler
from registry.core.scoring.metrics import Metric, Score, error_metric, require_metric
from registry.core.scoring.predictions import Predictions
from registry.core.scoring.subgroups import subgroup_scores
from registry.core.scoring.target import Target
from registry.core.scoring.totals import Cases
from registry.core.scoring.units import Units
from registry.core.scoring.wording import conclusion

Json = dict[str, Any]


class _Part(NamedTuple):
    rows: np.ndarray
    model: Cases
    reference: Cases


class _Resampled(NamedTuple):
    """One part's score, and the same on each resample."""

    score: Score
    draws: np.ndarray
    rows: np.ndarray


def score_predictions(
    *,
    target: Target,
    labels: pa.ChunkedArray,
    predictions: Predictions,
    baseline: Predictions,
    units: Units,
    metrics: Sequence[str],
    subgroups: Mapping[str, pa.ChunkedArray] | None = None,
    folds: np.ndarray | None = None,
    seed: int = 0,
) -> Json:
    """Every argument by row is in one order. The first metric is the primary one.

    Rows whose label is blank or outside the contract are set aside and counted. With `folds`, a number for each
    row, scores are means over folds. Pooling would compare one fold's model with another's, and that puts the AUC
    of a baseline that knows nothing well below a half.
    """
    truth = target.encode(labels)
    usable = np.flatnonzero(~np.isnan(truth))
    model, reference = (Cases.of(target, truth, each).take(usable) for each in (predictions, baseline))
    resampler = Resampler(units.codes[usable], name=units.name, seed=seed)
    chosen = _with_error_metric(metrics, target)
    parts = _parts(np.zeros(len(usable)) if folds is None else folds[usable], model, reference)
    scores = [_beside_baseline(each if folds is None else each.within_folds, parts, resampler) for each in chosen]
    return {
        "rows": len(usable),
        "set_aside": len(truth) - len(usable),
        "resampling": {"units": units.name, "count": resampler.count, "resamples": RESAMPLES, "level": LEVEL},
        "metrics": scores,
        "conclusion": conclusion(scores, units.name),
        "subgroups": [
            {"column": name, "groups": subgroup_scores(column.take(usable), chosen[0], model, reference)}
            for name, column in (subgroups or {}).items()
        ],
    }


def _with_error_metric(keys: Sequence[str], target: Target) -> list[Metric]:
    chosen = [require_metric(key, target.task) for key in dict.fromkeys(keys)]
    error = error_metric(target.task)
    return [*chosen, error] if error and error not in chosen else chosen


def _parts(folds: np.ndarray, model: Cases, reference: Cases) -> list[_Part]:
    order = np.argsort(folds, kind="stable")
    by_fold = np.split(order, np.flatnonzero(np.diff(folds[order])) + 1)
    return [_Part(rows, model.take(rows), reference.take(rows)) for rows in by_fold]


def _beside_baseline(metric: Metric, parts: list[_Part], resampler: Resampler) -> Json:
    def resampled(cases: Cases, rows: np.ndarray) -> _Resampled:
        return _Resampled(metric.score(cases), resampler.scores(metric, cases, rows), rows)

    ours = [resampled(part.model, part.rows) for part in parts]
    theirs = [resampled(part.reference, part.rows) for part in parts]
    gain = _estimate([_gain(metric, *pair) for pair in zip(ours, theirs, strict=True)], resampler)
    return {
        "key": metric.key,
        "label": metric.label,
        "better": metric.better.value,
        "unit": parts[0].model.target.unit if metric.in_target_unit else "",
        "model": _estimate(ours, resampler),
        "baseline": _estimate(theirs, resampler),
        "gain": gain,
        "verdict": _verdict(gain),
    }


def _gain(metric: Metric, ours: _Resampled, theirs: _Resampled) -> _Resampled:
    if ours.score.value is None or theirs.score.value is None:
        return ours._replace(score=Score(None, ours.score.why or f"for the baseline, {theirs.score.why}"))
    score = Score(float(metric.gain(ours.score.value, theirs.score.value)))
    return _Resampled(score, metric.gain(ours.draws, theirs.draws), ours.rows)


def _estimate(parts: list[_Resampled], resampler: Resampler) -> Json:
    """The mean over the parts where it is defined. `why` explains a missing value, or else missing bounds."""
    defined = [part for part in parts if part.score.value is not None]
    if not defined:
        return {"value": None, "low": None, "high": None, "why": parts[0].score.why}
    draws = np.array([part.draws for part in defined])
    # A fold weighs as much as a resample holds of it, so folds of one unit each are themselves resampled.
    weights = np.array([resampler.copies(part.rows) for part in defined]) * np.isfinite(draws)
    with np.errstate(invalid="ignore"):
        means = (weights * np.nan_to_num(draws, posinf=0, neginf=0)).sum(axis=0) / weights.sum(axis=0)
    interval = resampler.interval(means, np.concatenate([part.rows for part in defined]))
    return {"value": float(np.mean([part.score.value or 0 for part in defined])), **interval._asdict()}


def _verdict(gain: Json) -> str:
    if gain["low"] is None:
        return "unknown"
    if gain["low"] > 0:
        return "better"
    return "worse" if gain["high"] < 0 else "within-noise"
