"""Judging predictions: targets, metrics, intervals and prediction files."""

from registry.core.scoring.metrics import METRICS, Metric, Score, default_metric, metrics_for, require_metric
from registry.core.scoring.predictions import Predictions
from registry.core.scoring.results import score_predictions
from registry.core.scoring.target import Target
from registry.core.scoring.totals import Cases
from registry.core.scoring.units import Units, resampling_units
from registry.core.scoring.wording import figure

__all__ = [
    "METRICS",
    "Cases",
    "Metric",
    "Predictions",
    "Score",
    "Target",
    "Units",
    "default_metric",
    "figure",
    "metrics_for",
    "require_metric",
    "resampling_units",
    "score_predictions",
]
