"""A set of predictions judged beside a baseline's, as JSON that holds nothing by row."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from registry.core.scoring.intervals import LEVEL, RESAMPLES, Interval, Resampler
from registry.core.scoring.metrics import Metric, Score, error_metric, require_metric
from registry.core.scoring.predictions import Predictions
from registry.core.scoring.subgroups import subgroup_scores
from registry.core.scoring.target import Target
from registry.core.scoring.totals import Cases
from registry.core.scoring.units import Units
from registry.core.scoring.wording import conclusion

Json = dict[str, Any]


def score_predictions(
    *,
    target: Target,
    labels: pa.ChunkedArray,
    predictions: Predictions,
    baseline: Predictions,
    units: Units,
    metrics: Sequence[str],
    subgroups: Mapping[str, pa.ChunkedArray] | None = None,
    seed: int = 0,
) -> Json:
    """Every argument by row is in one order. The first metric is the primary one.

    Rows whose label is blank or outside the contract are set aside and counted.
    """
    truth = target.encode(labels)
    usable = np.flatnonzero(~np.isnan(truth))
    model, reference = (Cases.of(target, truth, each).take(usable) for each in (predictions, baseline))
    resampler = Resampler(units.codes[usable], name=units.name, seed=seed)
    chosen = _with_error_metric(metrics, target)
    scores = [_beside_baseline(metric, model, reference, resampler) for metric in chosen]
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


def _beside_baseline(metric: Metric, model: Cases, reference: Cases, resampler: Resampler) -> Json:
    ours, theirs = metric.score(model), metric.score(reference)
    our_draws, their_draws = resampler.scores(metric, model), resampler.scores(metric, reference)
    gain = _estimate(_gain(metric, ours, theirs), resampler.interval(metric.gain(our_draws, their_draws)))
    return {
        "key": metric.key,
        "label": metric.label,
        "better": metric.better.value,
        "unit": model.target.unit if metric.in_target_unit else "",
        "model": _estimate(ours, resampler.interval(our_draws)),
        "baseline": _estimate(theirs, resampler.interval(their_draws)),
        "gain": gain,
        "verdict": _verdict(gain),
    }


def _gain(metric: Metric, ours: Score, theirs: Score) -> Score:
    if ours.value is None or theirs.value is None:
        return Score(None, ours.why or f"for the baseline, {theirs.why}")
    return Score(float(metric.gain(ours.value, theirs.value)))


def _estimate(score: Score, interval: Interval) -> Json:
    """`why` explains a missing value, or else missing bounds."""
    return {"value": score.value, "low": interval.low, "high": interval.high, "why": score.why or interval.why}


def _verdict(gain: Json) -> str:
    if gain["low"] is None:
        return "unknown"
    if gain["low"] > 0:
        return "better"
    return "worse" if gain["high"] < 0 else "within-noise"
