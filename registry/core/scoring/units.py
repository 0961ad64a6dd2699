"""The units that an interval resamples."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from registry.core import arrays, geometry
from registry.core.claims import Claim
from registry.core.roles import Roles
from registry.core.splitting import blocks
from registry.core.splitting.design import USUAL_FOLDS
from registry.core.table import ID, has

#: Neighbouring days are alike, so a long record is resampled in this many stretches of whole dates.
MOST_PERIODS = 20


class Units(NamedTuple):
    #: In the plural, for a sentence.
    name: str
    #: A whole number for each row, which does not depend on the order of the rows.
    codes: np.ndarray

    def take(self, rows: np.ndarray) -> Units:
        return Units(self.name, self.codes[rows])


def resampling_units(table: pa.Table, roles: Roles, claim: Claim, protect: Sequence[str] | None = None) -> Units:
    """Periods, blocks, sites, groups or rows, as the claim demands. `protect` replaces the claim's usual columns.

    Of several protected columns, the one with the fewest values gives the widest interval, and is taken.
    """
    if claim == Claim.FUTURE and roles.date:
        return Units("periods", _periods(table[roles.date]))
    columns = claim.protected_columns(roles) if protect is None else protect
    choices = [Units(_plural(name, roles), _ranks(arrays.as_text(table[name]))) for name in columns]
    if claim == Claim.NEW_REGION and not roles.block and roles.coordinates:
        choices.append(Units("blocks", _blocks(table, roles)))
    if choices:
        return min(choices, key=lambda units: units.codes.max(initial=0))
    return Units("rows", _ranks(table[ID]) if has(table, ID) else np.arange(len(table)))


def _plural(column: str, roles: Roles) -> str:
    return {roles.group: "groups", roles.site: "sites", roles.block: "blocks"}.get(column, f"values of “{column}”")


def _ranks(column: pa.ChunkedArray | pa.Array) -> np.ndarray:
    """Blanks count as one more value."""
    return pc.rank(column, tiebreaker="dense").to_numpy().astype(np.int64) - 1


def _periods(dates: pa.ChunkedArray) -> np.ndarray:
    ranks = _ranks(dates)
    count = ranks.max(initial=0) + 1
    return ranks * min(count, MOST_PERIODS) // count


def _blocks(table: pa.Table, roles: Roles) -> np.ndarray:
    plane, degrees = geometry.coordinates(table, roles), bool(roles.lon)
    located = np.isfinite(plane).all(axis=1)
    codes = np.zeros(len(table), dtype=np.int64)
    if located.any() and np.ptp(plane[located], axis=0).any():
        size = blocks.fitting_size(plane[located], USUAL_FOLDS, degrees=degrees)
        codes[located] = _ranks(arrays.as_text(blocks.block_names(plane[located], size, degrees=degrees)))
    return codes
