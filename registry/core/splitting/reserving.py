"""Dividing a table into development rows and the final test, by the rules that folds keep."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from registry.core.arrays import as_text, flags
from registry.core.claims import Claim, Task
from registry.core.errors import InputError
from registry.core.modelling import infer_task, marked_sides
from registry.core.roles import Roles
from registry.core.splitting.assignment import Drop
from registry.core.splitting.drops import drops, near, sharing_a_unit
from registry.core.splitting.reservation import BY_FRACTION, Reservation, rules_of
from registry.core.splitting.rows import Rows
from registry.core.splitting.strategies import STRATEGIES
from registry.core.splitting.summary import unit_counts
from registry.core.splitting.units import link
from registry.core.table import EXCLUDED, Side, has


@dataclass(frozen=True)
class Sides:
    #: A `Side` for each row. Dropped rows are unassigned.
    sides: np.ndarray
    dropped: dict[Drop, np.ndarray]
    #: Each side's rows and independent units, and the rows dropped by reason, as JSON.
    summary: dict[str, Any]


def draw_sides(
    table: pa.Table,
    roles: Roles,
    claim: Claim,
    design: Reservation,
    *,
    exposed: np.ndarray | None = None,
    task: Task | None = None,
) -> Sides:
    """Give every row a side, reading no label unless `design.reads_targets`.

    Exposed rows stay in development, and so keep their units and neighbours out of the test.
    Excluded rows follow their unit or period, and count for nothing.
    """
    exposed = np.zeros(len(table), dtype=bool) if exposed is None else exposed
    rows = Rows(table, replace(roles, label_time=None), rules_of(design, claim, roles))
    if design.reads_targets:
        rows = replace(rows, task=task or infer_task(table[roles.target]))
    counted = _counted(rows)
    if design.strategy == "later":
        return _sides(rows, np.full(len(rows), Side.DEVELOPMENT), {}, counted)
    if design.strategy == "imported":
        return _sides(rows, _imported(rows, exposed), {}, counted)
    blanks = rows.blanks()
    blank = np.any([np.zeros(len(rows), dtype=bool), *blanks.values()], axis=0)
    if blank.all():
        raise InputError(f"No row has all that this needs: {', '.join(blanks)}.")
    usable = np.flatnonzero(~blank)
    placed = (rows.take(usable) if blank.any() else rows).with_blocks()
    sides = np.where(exposed, Side.DEVELOPMENT, Side.UNASSIGNED)
    sides[usable], found = _draw(placed, design, exposed[usable])
    dropped = {why: usable[at] for why, at in found.items()} | {Drop.UNPLACEABLE: np.flatnonzero(blank & ~exposed)}
    return _sides(placed, sides, dropped, counted, usable)


def _draw(rows: Rows, design: Reservation, exposed: np.ndarray) -> tuple[np.ndarray, dict[Drop, np.ndarray]]:
    barred = _barred(rows, exposed)
    if design.strategy in BY_FRACTION:
        test = _fraction(rows, ~barred, design.fraction)
    else:
        test = _named(rows, design) if design.units else rows.times >= rows.instant(design.start or "", "start")
        _refuse_exposed(test & barred)
    if not (test & _counted(rows)).any():
        if design.start and not design.units:
            last = as_text(rows.table[rows.roles.date].slice(int(rows.times.argmax()), 1))[0].as_py()
            raise InputError(f"That leaves no row in the final test: the table ends at {last}.", setting="start")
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
    drawn = eligible & _counted(rows)
    if not drawn.any():
        raise InputError("Every row has been seen, or is tied to one that has. A new final test needs new rows.")
    test = drawn.copy()
    if fraction < 1:
        test[drawn] = STRATEGIES["holdout"].assign(rows if drawn.all() else rows.take(np.flatnonzero(drawn))).codes == 0
    if test.any() and not drawn.all():
        test |= eligible & ~drawn & _following(rows, test)
    return test


def _following(rows: Rows, test: np.ndarray) -> np.ndarray:
    if rows.design.chronological:
        return rows.times >= rows.times[test].min()
    if rows.design.crossed:
        return np.all([units.touched_by(test) for units in rows.protected], axis=0)
    return sharing_a_unit(rows, test)


def _counted(rows: Rows) -> np.ndarray:
    return ~flags(rows.table[EXCLUDED]) if has(rows.table, EXCLUDED) else np.ones(len(rows), dtype=bool)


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


def _sides(
    rows: Rows, sides: np.ndarray, dropped: dict[Drop, np.ndarray], counted: np.ndarray, usable: Any = slice(None)
) -> Sides:
    """`rows` are the `usable` positions of the table, which the other arguments cover in full."""
    summary: dict[str, Any] = {}
    for side in (Side.DEVELOPMENT, Side.TEST, Side.UNASSIGNED):
        among = counted & (sides == side)
        summary[side.name.lower()] = {"rows": int(among.sum()), "units": unit_counts(rows, among[usable])}
    summary["dropped"] = {str(why): count for why, at in dropped.items() if (count := int(counted[at].sum()))}
    return Sides(sides.astype(np.int8), dropped, summary)
