"""Dividing a table into development rows and the final test, by the rules that folds keep."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from registry.core.claims import Claim
from registry.core.errors import InputError
from registry.core.modelling import infer_task, marked_sides
from registry.core.roles import HeaderIndex, Roles
from registry.core.splitting.assignment import Drop
from registry.core.splitting.choosing import fits, refuse_contradictions, strategy_for
from registry.core.splitting.design import FoldDesign, Settings
from registry.core.splitting.drops import drops, near, sharing_a_unit
from registry.core.splitting.rows import Rows
from registry.core.splitting.strategies import STRATEGIES
from registry.core.splitting.summary import unit_counts
from registry.core.splitting.units import link
from registry.core.table import Side

#: These draw whatever the claim makes the unit, so that no name for "at random" can break the claim.
AS_THE_CLAIM = ("fraction", "random", "stratified", "holdout")
BY_FRACTION = (*AS_THE_CLAIM, "group", "stratified-group", "site", "block", "forward")
RESERVING_STRATEGIES = ("imported", *BY_FRACTION, "date", "units", "later")


@dataclass(frozen=True, kw_only=True)
class Reservation(Settings):
    strategy: str = "fraction"
    fraction: float = 0.2
    #: For `date`: the test is every row from this time on.
    start: str | None = None
    #: For `units`: the test is every row with one of these values in `column`.
    units: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.strategy not in RESERVING_STRATEGIES:
            raise InputError(f"The strategy must be one of {', '.join(RESERVING_STRATEGIES)}.", setting="strategy")
        if self.strategy == "date" and not self.start:
            raise InputError("Give the date on which the final test starts.", setting="start")
        if self.strategy == "units" and not self.units:
            raise InputError("Name at least one unit to hold out.", setting="units")

    @property
    def reads_targets(self) -> bool:
        return self.strategy in BY_FRACTION and (self.stratify or self.strategy.startswith("stratified"))


@dataclass(frozen=True)
class Sides:
    #: A `Side` for each row. Dropped rows are unassigned.
    sides: np.ndarray
    dropped: dict[Drop, np.ndarray]
    #: Each side's rows and independent units, and the rows dropped by reason, as JSON.
    summary: dict[str, Any]


def draw_sides(
    table: pa.Table, roles: Roles, claim: Claim, design: Reservation, *, exposed: np.ndarray | None = None
) -> Sides:
    """Give every row a side. Exposed rows stay in development, and so keep their units and neighbours out of the test.

    Only open columns are read, unless `design.reads_targets`.
    """
    exposed = np.zeros(len(table), dtype=bool) if exposed is None else exposed
    rows = _rows(table, roles, claim, design)
    if design.strategy == "later":
        return _sides(rows, np.full(len(rows), Side.DEVELOPMENT), {})
    if design.strategy == "imported":
        return _sides(rows, _imported(rows, exposed), {})
    blanks = rows.blanks()
    blank = np.any([np.zeros(len(rows), dtype=bool), *blanks.values()], axis=0)
    if blank.all():
        raise InputError(f"No row has all that this needs: {', '.join(blanks)}.")
    usable = np.flatnonzero(~blank)
    placed = (rows.take(usable) if blank.any() else rows).with_blocks()
    sides = np.where(exposed, Side.DEVELOPMENT, Side.UNASSIGNED)
    sides[usable], found = _draw(placed, design, exposed[usable])
    dropped = {why: usable[at] for why, at in found.items()} | {Drop.UNPLACEABLE: np.flatnonzero(blank & ~exposed)}
    return _sides(placed, sides, dropped, usable)


def _rows(table: pa.Table, roles: Roles, claim: Claim, design: Reservation) -> Rows:
    """The table under the holdout design that keeps this reservation's rules."""
    if design.strategy in ("imported", "later"):
        return Rows(table, roles, FoldDesign(strategy="holdout", basis=strategy_for(claim), protect=design.protect))
    holdout = _holdout(design, claim, roles)
    refuse_contradictions(holdout)
    if not fits(holdout, claim, roles, design.protect):
        raise InputError(
            f"A final test drawn that way would not stand for {claim.subject}. Check that the columns which the "
            "claim needs have their roles, and reserve a fraction, which follows the claim.",
            setting="strategy",
        )
    if set(holdout.protected_columns(roles)) - set(roles.open_columns):
        raise InputError("Only open columns, such as the site or group, can decide the sides.", setting="protect")
    task = infer_task(table[roles.target]) if design.reads_targets else None
    return Rows(table, replace(roles, label_time=None), holdout, task)


def _holdout(design: Reservation, claim: Claim, roles: Roles) -> FoldDesign:
    settings = design.shared() | {"strategy": "holdout", "column": None, "stratify": design.reads_targets}
    protect = claim.protected_columns(roles) if design.protect is None else list(design.protect)
    basis = {"date": "forward"}.get(design.strategy, design.strategy)
    if design.strategy in AS_THE_CLAIM:
        basis = "group" if claim is Claim.NEW_ROW and protect else strategy_for(claim)
    elif design.strategy == "units":
        basis = "block" if claim is Claim.NEW_REGION else "group"
        protect = [_unit_column(design, claim, roles), *protect]
        settings["crossed"] = True
    if protect and (basis == "forward" or design.strategy == "units"):
        settings["protect"] = tuple(protect)
    if design.fraction == 1:
        settings["fraction"] = Reservation.fraction  # Every eligible row is taken, so nothing is dealt.
    return FoldDesign(**settings, basis=basis)


def _unit_column(design: Reservation, claim: Claim, roles: Roles) -> str:
    if design.column:
        return HeaderIndex(roles.open_columns).require(design.column, "column")
    if usual := roles.columns(claim.unit_role or "site", "site", "group", "block"):
        return usual[0]
    raise InputError("Holding out named units needs a site, group or block column.", setting="column")


def _draw(rows: Rows, design: Reservation, exposed: np.ndarray) -> tuple[np.ndarray, dict[Drop, np.ndarray]]:
    barred = _barred(rows, exposed)
    if design.strategy in BY_FRACTION:
        test = _fraction(rows, ~barred, design.fraction)
    else:
        test = _named(rows, design) if design.units else rows.times >= rows.instant(design.start or "", "start")
        _refuse_exposed(test & barred)
    if not test.any():
        raise InputError("That leaves no row in the final test. Choose a larger share of the table.")
    dropped = drops(rows, ~test, test)
    sides = np.where(test, Side.TEST, Side.DEVELOPMENT)
    for positions in dropped.values():
        sides[positions] = Side.UNASSIGNED
    if not (sides == Side.DEVELOPMENT).any():
        raise InputError("That leaves no row for development. Choose a smaller test, buffer or gap.")
    return sides, dropped


def _barred(rows: Rows, exposed: np.ndarray) -> np.ndarray:
    """The rows that could not be tested while the exposed ones are trained on."""
    if not exposed.any():
        return exposed
    design = rows.design
    barred = exposed | sharing_a_unit(rows, exposed)
    if design.buffer:
        barred |= near(rows, ~barred, exposed)
    if design.chronological:
        return barred | (rows.times <= rows.times[exposed].max() + rows.gap)
    return link(rows.protected).touched_by(barred) if rows.protected and not design.crossed else barred


def _fraction(rows: Rows, eligible: np.ndarray, fraction: float) -> np.ndarray:
    if not eligible.any():
        raise InputError("Every row has been seen, or is tied to one that has. A new final test needs new rows.")
    test = eligible.copy()
    if fraction < 1:
        candidates = rows if eligible.all() else rows.take(np.flatnonzero(eligible))
        test[eligible] = STRATEGIES["holdout"].assign(candidates).codes == 0
    return test


def _named(rows: Rows, design: Reservation) -> np.ndarray:
    units = rows.units_of((rows.design.protect or ())[0])
    index = {name: code for code, name in enumerate(units.names.to_pylist())}
    if unknown := [name for name in design.units if name not in index]:
        raise InputError(f"“{unknown[0]}” is not among the {units.subject}. Check its spelling.", setting="units")
    return np.isin(units.codes, [index[name] for name in design.units])


def _imported(rows: Rows, exposed: np.ndarray) -> np.ndarray:
    if not rows.roles.partition:
        raise InputError(
            "No column has the partition role. Give one that role, or reserve a fraction.", setting="strategy"
        )
    sides = marked_sides(rows.table, rows.roles)
    _refuse_exposed(exposed & (sides == Side.TEST))
    sides = np.where(exposed, Side.DEVELOPMENT, sides)
    for side, word in ((Side.TEST, "test"), (Side.DEVELOPMENT, "development")):
        if not (sides == side).any():
            raise InputError(
                f"“{rows.roles.partition}” marks no row as {word}. Reserve a fraction, or let the test come later.",
                setting="strategy",
            )
    return sides


def _refuse_exposed(offending: np.ndarray) -> None:
    if count := np.count_nonzero(offending):
        raise InputError(
            f"{count:,} of those rows have been seen already, or are tied to rows that have, so they can never be "
            "a final test. Choose rows that are new."
        )


def _sides(rows: Rows, sides: np.ndarray, dropped: dict[Drop, np.ndarray], usable: Any = slice(None)) -> Sides:
    """`rows` are the `usable` positions of the table, which `sides` covers in full."""
    dropped = {reason: positions for reason, positions in dropped.items() if len(positions)}
    summary: dict[str, Any] = {
        side.name.lower(): {"rows": int((sides == side).sum()), "units": unit_counts(rows, sides[usable] == side)}
        for side in (Side.DEVELOPMENT, Side.TEST, Side.UNASSIGNED)
    }
    summary["dropped"] = {str(reason): len(positions) for reason, positions in dropped.items()}
    return Sides(sides.astype(np.int8), dropped, summary)
