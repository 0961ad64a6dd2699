"""Gaps and exclusions that do not fall evenly."""

import numpy as np

from audit.checks import pictures
from audit.checks.chance import rate_surprise, surprise_needed
from audit.checks.check import Fault, Faults, NeedsError, Severity, check
from audit.checks.frame import Column
from audit.checks.missingness import Breakdown, breakdowns, with_gaps
from audit.checks.subject import Subject
from audit.checks.target import MOST_CLASSES, ranks
from audit.checks.wording import clipped, named
from registry.core.claims import Task
from registry.core.phrases import counted

#: The difference between two shares that counts as sharp.
SHARP = 0.25
TAILS = (0.5, 0.2, 0.05)


@check(
    "missingness-shift",
    Severity.WARNING,
    title="A predictor's gaps gather in one place",
    sees="A predictor whose missing rate at one site, in one period or in one fold differs from the rest by 25 "
    "points or more, beyond chance.",
    harm="The gaps then stand in for the site or period, and whatever fills them was learned somewhere else. "
    "A score from one part will not carry over to another.",
    repair="Find out why the values are missing. Restore them, drop the predictor, or report that part separately.",
    false_alarm="The same pattern will hold in use, and the plan's missingness policy covers it.",
    remedies=("accept", "register", "exclude"),
)
def missingness_shift(subject: Subject) -> Faults:
    if not (ways := breakdowns(subject)):
        raise NeedsError("several sites, periods or folds")
    columns = with_gaps(subject)
    needed = surprise_needed(len(columns) * sum(way.levels.distinct for way in ways))
    for column in columns:
        surprise, level, way = max(((*_sharpest(way, column), way) for way in ways), key=lambda each: each[0])
        if surprise > needed:
            inside = way.levels.values == level
            rate, rest = column.missing[inside].mean(), column.missing[~inside & ~way.levels.missing].mean()
            yield Fault(
                message=f"{named([column.name])} is missing on {rate:.0%} of rows in one {way.by}, and on "
                f"{rest:.0%} of the others.",
                columns=[column.name],
                rows=subject.unsealed.positions[column.missing & (inside if rate > rest else ~inside)],
                examples=[f"{way.by} {clipped(way.levels.spell(level))}"],
                picture=way.table([column], first=level),
            )


@check(
    "selective-exclusion",
    Severity.WARNING,
    title="Excluded rows differ in their target",
    sees="Excluded rows of which a share larger by 25 points or more, beyond chance, falls in one class or at "
    "the high, low or outer end of the target.",
    harm="Dropping hard or extreme cases improves the score and not the model, which will still meet them.",
    repair="Reinstate the rows, or state the rule without the target and narrow the prediction domain to match.",
    false_alarm="The excluded targets are themselves faulty, such as readings from a broken instrument.",
    remedies=("accept",),
)
def selective_exclusion(subject: Subject) -> Faults:
    name = subject.roles.target
    kept, dropped = subject.labelled[name], subject.visible_excluded[name]
    if not dropped.filled:
        return
    bands = _bands(kept, dropped, subject.task)
    size = len(kept) + dropped.filled
    hits, all_hits = (np.array([band[start:].sum() for band in bands.values()]) for start in (len(kept), 0))
    shares, usual = hits / dropped.filled, (all_hits - hits) / len(kept)
    surprises = rate_surprise(hits, dropped.filled, all_hits, size) * (shares - usual >= SHARP)
    best = surprises.argmax()
    if surprises[best] > surprise_needed(len(bands)):
        band = list(bands)[best]
        shown = np.array([[shares[best]], [usual[best]]])
        yield Fault(
            message=f"Of {counted(dropped.filled, 'excluded row')}, {shares[best]:.0%} are {band.partition(':')[0]} "
            f"of {named([name])}, against {usual[best]:.0%} of the included ones.",
            columns=[name],
            rows=subject.visible_excluded.positions[~dropped.missing],
            picture=pictures.grid(f"Share of rows by {name}", ["excluded", "included"], [band], shown, percent=True),
        )


def _sharpest(way: Breakdown, column: Column) -> tuple[float, int]:
    """The greatest surprise among levels that differ sharply from the rest, and that level."""
    gaps, sizes = way.gaps(column), way.levels.counts
    difference = gaps / sizes - (gaps.sum() - gaps) / (sizes.sum() - sizes)
    surprises = rate_surprise(gaps, sizes, gaps.sum(), sizes.sum()) * (np.abs(difference) >= SHARP)
    return float(surprises.max()), int(surprises.argmax())


def _bands(kept: Column, dropped: Column, task: Task | None) -> dict[str, np.ndarray]:
    """Masks over the included rows followed by the excluded ones."""
    values = np.concatenate([kept.values, dropped.values[~dropped.missing]])
    if kept.is_text or task is not Task.REGRESSION:
        return _classes(kept, dropped)
    places, bands = ranks(values), {}
    for tail in TAILS:
        bands[f"in the highest {tail:.0%}"] = places > 1 - tail
        bands[f"in the lowest {tail:.0%}"] = places < tail
        bands[f"in the outermost {tail:.0%}"] = np.abs(places - 0.5) > (1 - tail) / 2
    return bands


def _classes(kept: Column, dropped: Column) -> dict[str, np.ndarray]:
    values, counts = np.unique(dropped.values[~dropped.missing], return_counts=True)
    included = {kept.spell(value): value for value in np.unique(kept.values)}
    return {
        f"in one class: {clipped(dropped.spell(value))}": np.concatenate(
            [kept.values == included.get(dropped.spell(value), np.nan), dropped.values[~dropped.missing] == value]
        )
        for value in values[np.argsort(-counts, kind="stable")[:MOST_CLASSES]]
    }
