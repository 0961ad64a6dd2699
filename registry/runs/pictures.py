"""The charts of runs."""

from collections.abc import Mapping, Sequence
from typing import Any

from registry.core import charts
from registry.core.claims import Claim
from registry.core.scoring import METRICS, Metric
from registry.runs.models import Kind, Run

MOST_COMPARED = 12

RUNG_NAMES = {
    Claim.NEW_ROW: "Random rows",
    Claim.NEW_GROUP: "New group",
    Claim.NEW_SITE: "New site",
    Claim.NEW_REGION: "New region",
    Claim.FUTURE: "Later period",
}


def comparison(runs: Sequence[Run], metric: Metric) -> list[charts.Chart]:
    """Takes comparable runs, newest first."""
    scored = [(run, run.result.headline[metric.key]) for run in reversed(runs[:MOST_COMPARED])]
    gains = [_gain(run, score["gain"]) for run, score in scored if run.uses_budget]
    if not gains:
        return []
    means = {"Training": [s["training_mean"] for _, s in scored], "Validation": [s["mean"] for _, s in scored]}
    labels = [_label(run) for run, _ in scored]
    return [
        charts.intervals("Gain over the baseline", gains, value_name=f"Gain in {metric.label}", reference=0),
        charts.bars("Training against validation", labels, means, value_name=metric.label, horizontal=True),
    ]


def of_run(run: Run, summary: Mapping[str, Any], metric: Metric) -> list[charts.Chart]:
    found = [_by_fold(run, summary, metric)]
    if confusion := summary.get("confusion"):
        classes, counts = confusion["classes"], confusion["counts"]
        found.append(
            charts.grid("Confusion matrix", classes, classes, counts, row_name="Observed", column_name="Predicted")
        )
    if residuals := summary.get("residuals"):
        name, sample = (
            "Observed less predicted",
            {"Rows": tuple(residuals["sample"][k] for k in ("predicted", "residual"))},
        )
        found.append(charts.histogram("Residuals", residuals["edges"], residuals["counts"], value_name=name))
        found.append(charts.points("Residuals by prediction", sample, x_name="Predicted", y_name=name, reference=0))
    return found


def ladder(summary: Mapping[str, Any]) -> charts.Chart:
    rungs = [_rung(rung) for rung in summary["rungs"]]
    label = METRICS[summary["metric"]].label
    return charts.intervals("Mean score under each design, from its worst fold to its best", rungs, value_name=label)


def _label(run: Run) -> str:
    """The mark comes early, where shortening cannot cut it off."""
    return f"{run.number}{'*' if run.exploratory else ''} {run.name}"


def _gain(run: Run, gain: Mapping[str, Any]) -> charts.Estimate:
    return charts.Estimate(_label(run), gain["value"], gain["low"], gain["high"])


def _by_fold(run: Run, summary: Mapping[str, Any], metric: Metric) -> charts.Chart:
    folds, reference = (summary[side][metric.key]["folds"] for side in ("scores", "baseline_scores"))
    series = {"Training": [fold["training"] for fold in folds]} if run.kind != Kind.UPLOADED else {}
    series |= {"Validation": [fold["validation"] for fold in folds], "Baseline": [f["validation"] for f in reference]}
    names = [fold["name"] for fold in folds]
    return charts.bars(f"{metric.label} by fold", names, series, label_name="Fold", value_name=metric.label)


def _rung(rung: Mapping[str, Any]) -> charts.Estimate:
    scores = [score for score in rung["folds"] if score is not None]
    name = RUNG_NAMES[rung["claim"]] + (" (your claim)" if rung["declared"] else "")
    return charts.Estimate(name, rung["score"], min(scores, default=None), max(scores, default=None), rung["declared"])
