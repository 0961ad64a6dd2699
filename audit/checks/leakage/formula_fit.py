"""Whether some columns give the target exactly, but for rounding and a few stray rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from audit.checks.chance import log_choose, surprise_needed

LEAST_SHARE = 0.9
#: A term is needed if, without it, this share of rows misses by several times what rounding allows.
NEEDED_FOR, CLEAR_MISS = 0.01, 4
#: In deviations of the target: what arithmetic may lose, and the most that the predictors' rounding may excuse.
FINEST_SLACK, WIDEST_SLACK = 1e-4, 0.05
#: A target rounded more coarsely than this, in its deviations, is a rating, and its rounding excuses nothing.
COARSEST_STEP = 0.35


@dataclass(frozen=True, kw_only=True, eq=False)
class Formula:
    """A linear mix of columns, or of the logarithms of their sizes."""

    names: list[str]
    logarithmic: bool
    weights: np.ndarray
    offset: float = 0.0
    steps: np.ndarray
    target_step: float

    @property
    def kind(self) -> str:
        signs = {float(weight) for weight in np.round(self.weights, 2)}
        if self.logarithmic:
            return "product" if min(signs) > 0 else "ratio"
        return "sum" if signs == {1} else "difference" if signs == {1, -1} else "linear mix"

    def apply(self, columns: Sequence[np.ndarray]) -> np.ndarray:
        return np.exp(self._mix(columns)) if self.logarithmic else self._mix(columns)

    def misses(self, columns: Sequence[np.ndarray], target: np.ndarray) -> np.ndarray:
        """Each row's error as a multiple of what rounding allows; NaN where the formula does not apply."""
        return np.abs(on_scale(target, self.logarithmic) - self._mix(columns)) / self._slack(columns, target)

    def confirm(self, columns: Sequence[np.ndarray], target: np.ndarray, tries: int) -> np.ndarray | None:
        """The rows on which it holds, if they are nearly all, and more than luck would give among so many columns."""
        misses, y = self.misses(columns, target), on_scale(target, self.logarithmic)
        size, hits, terms = int(np.isfinite(misses).sum()), int((misses <= 1).sum()), len(self.names)
        if hits < max(LEAST_SHARE * size, 1):
            return None
        slack = self._slack(columns, target)
        by_luck = max(np.mean(np.abs(y - np.nanmedian(y)) <= slack), min(np.nanmedian(slack) / _deviation(y), 1))
        surprise = -(hits - terms - 1) * np.log(by_luck) - log_choose(size, hits) - log_choose(tries, terms)
        return misses <= 1 if surprise > surprise_needed() else None

    def _mix(self, columns: Sequence[np.ndarray]) -> np.ndarray:
        terms = (weight * on_scale(each, self.logarithmic) for weight, each in zip(self.weights, columns, strict=True))
        return sum(terms, np.array(self.offset))

    def _slack(self, columns: Sequence[np.ndarray], target: np.ndarray) -> np.ndarray:
        def rounding(step: float, values: np.ndarray) -> np.ndarray:
            """A little over half a step, since the weights are estimates."""
            return 0.6 * step / (np.abs(values) if self.logarithmic else np.ones(()))

        deviation = _deviation(on_scale(target, self.logarithmic))
        theirs = sum(abs(w) * rounding(s, each) for w, s, each in zip(self.weights, self.steps, columns, strict=True))
        own = rounding(self.target_step if self.target_step <= COARSEST_STEP * target.std() else 0, target)
        return FINEST_SLACK * deviation + np.minimum(theirs, WIDEST_SLACK * deviation) + own


def on_scale(values: np.ndarray, logarithmic: bool) -> np.ndarray:
    return np.log(np.where(values == 0, np.nan, np.abs(values))) if logarithmic else values


def simplest(
    values: Mapping[str, np.ndarray], target: np.ndarray, steps: Mapping[str, float], step: float, *, logarithmic: bool
) -> Formula | None:
    """The formula on the fewest of these columns that holds as well as one on all of them, if that holds."""

    def fit(names: list[str], leeway: float) -> tuple[Formula, float]:
        blank = Formula(
            names=names,
            logarithmic=logarithmic,
            weights=np.zeros(len(names)),
            steps=np.array([steps[name] for name in names]),
            target_step=step,
        )
        return _fit(blank, [values[name] for name in names], target, leeway)

    formula, share = fit(list(values), 1)
    if share < LEAST_SHARE - 0.05:
        return None
    sizes = [np.nanstd(on_scale(each, logarithmic)) for each in values.values()] * np.abs(formula.weights)
    for _, name in sorted(zip(sizes, values, strict=True)):
        smaller, its_share = fit([other for other in formula.names if other != name], CLEAR_MISS)
        if its_share >= share - max(NEEDED_FOR, 1.5 / len(target)):
            formula = smaller
    return formula


def _fit(blank: Formula, columns: list[np.ndarray], target: np.ndarray, leeway: float) -> tuple[Formula, float]:
    """Least squares from a few starts, each refitted without the rows it misses most. With its share of hits."""
    table = on_scale(np.column_stack([*columns, target]), blank.logarithmic)
    table = table[~np.isnan(table).any(axis=1)]
    best, best_share, small = blank, 0.0, 3 * len(columns) + 3
    if len(table) < small:
        return best, best_share
    centre = np.median(table, axis=0)
    scale = np.maximum(np.abs(table - centre).mean(axis=0), 1e-300)
    scaled = (table - centre) / scale
    x, y = np.column_stack([scaled[:, :-1], np.ones(len(table))]), scaled[:, -1]
    batches = [slice(start, start + small) for start in range(0, len(x) - small, small)[:5]]
    for rows in (slice(None), *batches):
        solution = _trimmed(x, y, rows)
        weights = solution[:-1] * scale[-1] / scale[:-1]
        formula = replace(blank, weights=weights, offset=centre[-1] + solution[-1] * scale[-1] - weights @ centre[:-1])
        share = np.count_nonzero(formula.misses(columns, target) <= leeway) / len(x)
        if share > best_share:
            best, best_share = formula, share
        if best_share > 1 - NEEDED_FOR:
            break
    return best, best_share


def _trimmed(x: np.ndarray, y: np.ndarray, rows: np.ndarray | slice) -> np.ndarray:
    for _ in range(3):
        solution = np.linalg.lstsq(x[rows], y[rows])[0]
        errors = np.abs(y - x @ solution)
        rows = errors <= 5 * np.partition(errors, len(errors) // 2)[len(errors) // 2] + FINEST_SLACK
    return solution


def _deviation(values: np.ndarray) -> float:
    """The mean distance from the mean, scaled to match a normal curve's deviation, which a long tail would inflate."""
    known = values[~np.isnan(values)]
    return 1.25 * float(np.abs(known - known.mean()).mean())
