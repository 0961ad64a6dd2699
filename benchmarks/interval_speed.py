"""A grouped interval, against a loop over scikit-learn's metric: python -m benchmarks.interval_speed"""

import time
from collections.abc import Callable

import click
import numpy as np
from sklearn import metrics

from benchmarks.timing import markdown
from registry.core.claims import Task
from registry.core.scoring import METRICS, Cases, Target
from registry.core.scoring.intervals import RESAMPLES, Resampler


def made_cases(rows: int, groups: int) -> tuple[dict[str, Cases], np.ndarray]:
    """Errors that are partly shared within a group."""
    random = np.random.default_rng(0)
    units, signal = random.integers(groups, size=rows), random.normal(size=rows)
    observed, chance = signal + random.normal(size=groups)[units] + random.normal(size=rows), 1 / (1 + np.exp(-signal))
    numbers = Cases(Target(task=Task.REGRESSION), observed, signal, None)
    binary = Target(task=Task.BINARY, classes=("0", "1"))
    classes = Cases(binary, (observed > 0).astype(int), (signal > 0).astype(int), np.column_stack([1 - chance, chance]))
    return {"mae": numbers, "accuracy": classes, "roc-auc": classes}, units


def ours(key: str, cases: Cases, units: np.ndarray) -> tuple[float, float]:
    resampler = Resampler(units)
    return resampler.interval(resampler.scores(METRICS[key], cases))[:2]


def looped(key: str, cases: Cases, units: np.ndarray) -> tuple[float, float]:
    """Groups are drawn as weights, which spares the loop from gathering their rows."""
    metric = {"mae": metrics.mean_absolute_error, "accuracy": metrics.accuracy_score, "roc-auc": metrics.roc_auc_score}
    answers = cases.probabilities[:, 1] if key == "roc-auc" else cases.predicted
    random, groups = np.random.default_rng(0), units.max() + 1
    draws = (np.bincount(random.integers(groups, size=groups), minlength=groups) for _ in range(RESAMPLES))
    return np.quantile([metric[key](cases.truth, answers, sample_weight=draw[units]) for draw in draws], [0.025, 0.975])


def timed(method: Callable[..., tuple[float, float]], *arguments: object) -> tuple[float, str]:
    began = time.perf_counter()
    low, high = method(*arguments)
    return time.perf_counter() - began, f"{low:.4f} to {high:.4f}"


@click.command()
@click.option("--rows", default=200_000)
@click.option("--groups", default=10_000)
def main(rows: int, groups: int) -> None:
    by_metric, units = made_cases(rows, groups)
    table = []
    for key, cases in by_metric.items():
        (fast, bounds), (slow, loop_bounds) = (timed(method, key, cases, units) for method in (ours, looped))
        table.append((METRICS[key].label, f"{fast:.2f}", f"{slow:.1f}", f"{slow / fast:.0f}×", bounds, loop_bounds))
    click.echo(markdown(["Metric", "Foldlock, s", "Loop, s", "Faster by", "Interval", "The loop's"], table))


if __name__ == "__main__":
    main()
