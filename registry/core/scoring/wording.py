"""Scores in plain words."""

from collections.abc import Mapping, Sequence
from typing import Any

from registry.core.scoring.intervals import LEVEL

_VERDICTS = {
    "better": "The model beats the baseline by more than the noise",
    "worse": "The model is worse than the baseline",
    "within-noise": "The difference is within the noise, so these rows do not show that the model beats the baseline",
}


def figure(value: float | None, unit: str = "") -> str:
    """A score to three significant digits."""
    if value is None:
        return "undefined"
    digits = f"{value:,.0f}" if 99.95 <= abs(value) < 1e15 else f"{value + 0:#.3g}"
    return f"{digits} {unit}".strip()


def conclusion(scores: Sequence[Mapping[str, Any]], units: str) -> str:
    """What the primary metric shows, with the error in the target's unit beside a skill score."""
    primary = scores[0]
    if primary["model"]["value"] is None:
        return f"{primary['label']} is undefined: {primary['model']['why']}."
    errors = [score for score in scores[1:] if score["key"] == "mae" and primary["key"] == "r2"]
    return " ".join([*map(_comparison, [primary, *errors]), _judgement(primary, units)])


def _comparison(score: Mapping[str, Any]) -> str:
    ours, theirs = (figure(score[side]["value"], score["unit"]) for side in ("model", "baseline"))
    return f"{score['label']} is {ours}, against {theirs} for the baseline."


def _judgement(score: Mapping[str, Any], units: str) -> str:
    gain = score["gain"]
    if score["verdict"] not in _VERDICTS:
        return f"How much of that difference is noise is not known: {gain['why']}."
    bounds = f"{LEVEL:.0%} interval {figure(gain['low'])} to {figure(gain['high'])}, resampling {units}"
    return f"{_VERDICTS[score['verdict']]}: its gain in {score['label']} is {figure(gain['value'])} ({bounds})."
