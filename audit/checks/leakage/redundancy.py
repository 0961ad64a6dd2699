"""Predictors that say the same thing."""

import numpy as np

from audit.checks.chance import correlation_surprise, sample_rows, surprise_needed
from audit.checks.check import Fault, Faults, Severity, check
from audit.checks.frame import Column, pairs
from audit.checks.subject import Subject
from audit.checks.wording import named

LEAST_CORRELATION = 0.9
#: Rows that pick the pairs to be measured on all rows, and the correlation that picks one.
SCREENING_ROWS, SCREENING_CORRELATION = 1_000, 0.8


@check(
    "redundant-predictors",
    Severity.NOTE,
    title="Predictors overlap heavily",
    sees="Clusters of numeric predictors linked by correlations of 0.9 or more, of either sign.",
    harm="Coefficients and importances are shared out among them at random, so neither can be read as an effect.",
    repair="Keep them if prediction is all that matters. Otherwise choose by meaning, cost and availability.",
    false_alarm="The small difference between them is the signal, as with two spectral bands.",
    remedies=("register",),
)
def redundant_predictors(subject: Subject) -> Faults:
    rows = subject.unsealed
    columns = [column for column in rows.columns(subject.predictors) if column.summary and column.distinct > 1]
    cluster = np.arange(len(columns))
    for first, second in _likely_pairs(columns):
        if cluster[first] != cluster[second] and _overlap(columns[first], columns[second], float(pairs(len(columns)))):
            low, high = sorted(cluster[[first, second]])
            cluster[cluster == high] = low
    for number in np.flatnonzero(np.bincount(cluster) > 1):
        names = [columns[place].name for place in np.flatnonzero(cluster == number)]
        message = f"{named(names)} overlap: each correlates with another of them by {LEAST_CORRELATION} or more."
        yield Fault(message=message, columns=names, rows=rows.positions)


def _likely_pairs(columns: list[Column]) -> list[tuple[int, int]]:
    """Strongest first, so that most later pairs are already in one cluster."""
    if len(columns) < 2:
        return []
    rows = sample_rows(len(columns[0]), SCREENING_ROWS)
    values = np.array(
        [(each.values[rows] - each.summary.mean) / each.summary.deviation for each in columns if each.summary],
        np.float32,
    )
    filled, values = np.isfinite(values).astype(np.float32), np.nan_to_num(values)
    scatter = values**2 @ filled.T
    correlations = np.abs(np.triu(np.nan_to_num(values @ values.T / np.sqrt(scatter * scatter.T)), 1))
    first, second = np.nonzero(correlations >= SCREENING_CORRELATION)
    order = np.argsort(-correlations[first, second])[: 50 * len(columns)]
    return list(zip(first[order].tolist(), second[order].tolist(), strict=True))


def _overlap(first: Column, second: Column, tries: float) -> bool:
    both = ~(first.missing | second.missing)
    if both.sum() < 4:
        return False
    x, y = (values - values.mean() for values in (first.values[both], second.values[both]))
    squared = np.einsum("i,i", x, y) ** 2 / (np.einsum("i,i", x, x) * np.einsum("i,i", y, y))
    return bool(squared >= LEAST_CORRELATION**2 and correlation_surprise(squared, len(x)) > surprise_needed(tries))
