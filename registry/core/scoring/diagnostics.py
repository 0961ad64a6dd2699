"""Pictures of the errors, for development runs only: they tell too much about single rows for a final test."""

from typing import Any

import numpy as np

from registry.core.claims import Task
from registry.core.scoring.totals import Cases

_MOST_POINTS = 600


def diagnostics(cases: Cases) -> dict[str, Any]:
    if cases.target.task == Task.REGRESSION:
        return {"residuals": _residuals(cases)}
    return {"confusion": _confusion(cases)}


def _residuals(cases: Cases) -> dict[str, Any]:
    """Observed less predicted: a histogram of all rows, and an even sample against the prediction."""
    residuals = cases.truth - cases.predicted
    # Residuals that differ only by rounding are too close together to be cut into bins.
    counts, edges = np.histogram(residuals, bins=1 if np.allclose(residuals, residuals[0], atol=0) else 24)
    step = 1 + len(residuals) // _MOST_POINTS
    sample = {"predicted": cases.predicted[::step].tolist(), "residual": residuals[::step].tolist()}
    return {"edges": edges.tolist(), "counts": counts.tolist(), "sample": sample}


def _confusion(cases: Cases) -> dict[str, Any]:
    """`counts[observed][predicted]`."""
    width = len(cases.target.classes)
    cells = (cases.truth * width + cases.predicted).astype(np.intp)
    # A class that development never showed would come after the last, and has no row here.
    counts = np.bincount(cells, minlength=width * width)[: width * width].reshape(width, width)
    return {"classes": list(cases.target.classes), "counts": counts.tolist()}
