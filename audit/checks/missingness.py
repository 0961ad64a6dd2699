"""Gaps in the predictors of unsealed rows, counted by site, period and fold."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from audit.checks import pictures
from audit.checks.frame import Column
from audit.checks.subject import Subject
from audit.checks.wording import clipped
from registry.core.arrays import tally, texts
from registry.core.table import Kind

MOST_PERIODS = 24
#: A table in a report keeps the predictors with most gaps, and the levels with most rows.
MOST_PREDICTORS, MOST_LEVELS = 40, 24


@dataclass(frozen=True)
class Breakdown:
    by: str
    levels: Column

    def gaps(self, predictor: Column) -> np.ndarray:
        """Missing cells at each level."""
        return tally(self.levels.values[predictor.missing], len(self.levels.counts))

    def table(self, predictors: list[Column], first: int | None = None) -> pictures.Picture:
        """With `first`, that level is shown however small it is."""
        sizes = self.levels.counts
        priority = np.where(np.arange(len(sizes)) == first, np.inf, sizes)
        shown = np.sort(np.argsort(-priority, kind="stable")[: min(MOST_LEVELS, np.count_nonzero(sizes))])
        rates = np.array([self.gaps(predictor)[shown] / sizes[shown] for predictor in predictors])
        names, levels = [each.name for each in predictors], [clipped(self.levels.spell(level)) for level in shown]
        title = f"Missing values by {self.by}"
        return pictures.grid(title, names, levels, rates, row_name="Predictor", column_name=self.by, percent=True)


def missingness_tables(subject: Subject) -> list[dict[str, Any]]:
    worst = sorted(with_gaps(subject), key=lambda column: column.filled)[:MOST_PREDICTORS]
    return [breakdown.table(worst) for breakdown in breakdowns(subject)] if worst else []


def with_gaps(subject: Subject) -> list[Column]:
    return [column for column in subject.unsealed.columns(subject.predictors) if column.filled < len(column)]


def breakdowns(subject: Subject) -> list[Breakdown]:
    return subject.shared.get("breakdowns", lambda: _breakdowns(subject))


def _breakdowns(subject: Subject) -> list[Breakdown]:
    rows, roles = subject.unsealed, subject.roles
    found = [Breakdown("site", rows[roles.site])] if roles.site else []
    if roles.date and rows[roles.date].summary:
        found.append(Breakdown("period", _periods(rows[roles.date])))
    found.append(Breakdown("fold", subject.outline.part_column(rows)))
    return [each for each in found if each.levels.is_text and each.levels.distinct > 1]


def _periods(time: Column) -> Column:
    """Calendar days, weeks, months, quarters or years, the finest of which there are few enough."""
    known = time.values[~time.missing]
    ends = np.array([known.min(), known.max()])
    starts, names = _calendar(ends) if time.kind is Kind.TIME else _stretches(time, ends)
    codes = np.where(time.missing, -1, np.searchsorted(starts, time.values, side="right") - 1)
    return Column("period", Kind.TEXT, codes, texts(names))


def _calendar(ends: np.ndarray) -> tuple[np.ndarray, list[str]]:
    moments = ends.astype(np.int64).astype("datetime64[us]")
    for unit in ("h", "D", "7D", "M", "3M", "Y", "5Y", "25Y", "500Y"):
        first, last = moments.astype(f"datetime64[{unit}]").astype(np.int64)
        if last - first < MOST_PERIODS:
            break
    starts = np.arange(first, last + 1).astype(f"datetime64[{unit}]")
    return starts.astype("datetime64[us]").astype(float), [f"from {start}" for start in starts]


def _stretches(time: Column, ends: np.ndarray) -> tuple[np.ndarray, list[str]]:
    few = time.distinct <= MOST_PERIODS
    starts = np.unique(time.values[~time.missing]) if few else np.linspace(ends[0], ends[1], MOST_PERIODS // 2)[:-1]
    return starts, [f"from {start:.6g}" for start in starts]
