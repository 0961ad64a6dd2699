"""Every way of giving rows a fold."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from registry.core.errors import InputError
from registry.core.identity import shuffle_keys
from registry.core.phrases import counted
from registry.core.splitting import dealing, periods
from registry.core.splitting.assignment import TRAIN, TRAIN_NAME, Assignment, numbered
from registry.core.splitting.design import USUAL_FOLDS, FoldDesign
from registry.core.splitting.imported import imported_folds, natural_order
from registry.core.splitting.rows import Rows
from registry.core.splitting.units import Units, link_unless_crossed

#: Up to this many sites are each left out by themselves, unless a number of folds is given.
MAX_SINGLE_SITES = 50
HOLDOUT_NAME = "validation"

Assign = Callable[[Rows], Assignment]


@dataclass(frozen=True)
class Strategy:
    name: str
    title: str
    assign: Assign


STRATEGIES: dict[str, Strategy] = {}


def strategy(name: str, title: str) -> Callable[[Assign], Assign]:
    def register(assign: Assign) -> Assign:
        STRATEGIES[name] = Strategy(name, title, assign)
        return assign

    return register


@strategy("stratified", "Rows at random, balanced on the target")
@strategy("random", "Rows at random")
def by_row(rows: Rows) -> Assignment:
    places = dealing.shuffled(shuffle_keys(rows.table, rows.roles), rows.design.seed)
    shares = _shares(rows.design, _fold_count(rows, places, "rows"))
    parts = dealing.deal_rows(places, rows.strata, shares)
    return _assignment(rows.design, dealing.spread(parts, places, rows.classes, len(shares)), len(shares))


@strategy("stratified-group", "Whole groups, balanced on the target")
@strategy("group", "Whole groups")
def by_group(rows: Rows) -> Assignment:
    if not rows.protected:
        raise InputError("Keeping groups whole needs a group. Name the column that holds it.", setting="group")
    return _by_unit(rows)


@strategy("site", "Leave sites out")
def by_site(rows: Rows) -> Assignment:
    if not rows.roles.site:
        raise InputError("Leaving sites out needs a site. Name the column that holds it.", setting="site")
    design = rows.design
    if not (design.holds_out or design.crossed):
        sites = link_unless_crossed(rows.protected)
        if len(sites) == design.folds or (design.folds is None and 2 <= len(sites) <= MAX_SINGLE_SITES):
            return _one_fold_each(sites, named=len(sites) == len(rows.protected[0]))
    return _by_unit(rows)


@strategy("block", "Whole spatial blocks")
def _by_unit(rows: Rows) -> Assignment:
    columns = rows.protected if rows.design.crossed else [link_unless_crossed(rows.protected)]
    count = min(_fold_count(rows, units.codes, units.subject) for units in columns)
    shares = _shares(rows.design, count)
    if len(columns) > 1:
        # A part keeps only the rows on which every column agrees, so its shares multiply.
        shares = shares ** (1 / len(columns)) / (shares ** (1 / len(columns))).sum()
    first, *others = (_deal(rows, units, shares, rows.design.seed + offset) for offset, units in enumerate(columns))
    assignment = _assignment(rows.design, first, count)
    for parts in others:
        assignment.codes[parts != first] = TRAIN
    return assignment


@strategy("forward", "Past to future")
def by_period(rows: Rows) -> Assignment:
    design = rows.design
    wanted = 1 if design.holds_out else design.folds or USUAL_FOLDS
    codes = rows.period_codes(at_least=wanted + 1)
    available = int(codes.max()) + 1
    if available <= (design.folds or 1):
        remedy = f"Ask for at most {available - 1} folds, or choose" if available > 2 else "Choose"
        raise InputError(
            f"The dates fall in {counted(available, 'period')}, and {wanted + 1} are needed, since the "
            f"first only trains. {remedy} a shorter period or another strategy.",
            setting="folds",
        )
    count = min(wanted, available - 1)
    spans = periods.cut(codes, rows.classes, _shares(design, count + 1))
    return Assignment([HOLDOUT_NAME] if design.holds_out else numbered(count), spans + TRAIN, chronological=True)


@strategy("holdout", "One training and one validation part")
def by_holdout(rows: Rows) -> Assignment:
    return STRATEGIES[rows.design.method].assign(rows)


strategy("imported", "As the table gives them")(imported_folds)


def _deal(rows: Rows, units: Units, shares: np.ndarray, seed: int) -> np.ndarray:
    places = dealing.shuffled(units.keys, seed)[units.codes]
    return dealing.spread(dealing.deal_units(places, rows.strata, shares), places, rows.classes, len(shares))


def _one_fold_each(sites: Units, *, named: bool) -> Assignment:
    names = sites.names.to_pylist()
    order = natural_order(names)
    usable = named and TRAIN_NAME not in map(str.casefold, names)
    return Assignment([names[at] for at in order] if usable else numbered(len(names)), np.argsort(order)[sites.codes])


def _shares(design: FoldDesign, count: int) -> np.ndarray:
    return np.array([1 - design.fraction, design.fraction]) if design.holds_out else np.full(count, 1 / count)


def _assignment(design: FoldDesign, parts: np.ndarray, count: int) -> Assignment:
    return Assignment([HOLDOUT_NAME], parts + TRAIN) if design.holds_out else Assignment(numbered(count), parts.copy())


def _fold_count(rows: Rows, units: np.ndarray, subject: str) -> int:
    """The number of parts to make: the number asked for if it is possible, or else the usual one or fewer."""
    design = rows.design
    needed = design.folds or 2
    available = int(units.max()) + 1
    if available < needed:
        raise _too_few(f"The number of {subject} is {available}", available, needed)
    if design.stratified and not design.holds_out and len(rows.class_names) == 2:
        available = int(min(np.count_nonzero(np.bincount(units[rows.classes == code])) for code in (0, 1)))
        if available < needed:
            raise _too_few(f"The rarer class is found in only {available} of the {subject}", available, needed)
    return 2 if design.holds_out else design.folds or min(USUAL_FOLDS, available)


def _too_few(fact: str, available: int, needed: int) -> InputError:
    remedy = f"Ask for at most {available} folds." if available >= 2 else "Add data, or divide by something smaller."
    return InputError(f"{fact}, too few for {needed} parts to have one each. {remedy}", setting="folds")
