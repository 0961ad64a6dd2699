"""A table as a design sees it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa

from registry.core import arrays, geometry
from registry.core.cells import parse_instant
from registry.core.claims import Task
from registry.core.errors import InputError
from registry.core.identity import hash_text
from registry.core.roles import HeaderIndex, Roles
from registry.core.splitting import blocks, periods
from registry.core.splitting.design import USUAL_FOLDS, FoldDesign
from registry.core.splitting.units import Units, link
from registry.core.table import PREFIX, Kind, has, headers, kind_of, with_column
from registry.core.times import MICROSECONDS_PER_DAY

#: The name of each row's block, where blocks are made from coordinates.
BLOCK = f"{PREFIX}block"
TARGET_BINS = 10
#: A target with more values than this is not balanced as classes.
MAX_CLASSES = 500


@dataclass(frozen=True)
class Rows:
    """Reads each thing once, and only if the design asks for it. With no task, the target is never read."""

    table: pa.Table
    roles: Roles
    design: FoldDesign
    task: Task | None = None

    def __len__(self) -> int:
        return self.table.num_rows

    def take(self, positions: np.ndarray) -> Self:
        return replace(self, table=self.table.take(arrays.from_numpy(positions)))

    def redesigned(self, **settings: object) -> Self:
        return replace(self, design=replace(self.design, **settings))  # type: ignore[arg-type]

    @cached_property
    def protected(self) -> list[Units]:
        return [self.units_of(name) for name in self.design.protected_columns(self.roles)]

    def units_of(self, name: str) -> Units:
        if not has(self.table, name):
            name = HeaderIndex(headers(self.table)).require(name, "protect")
        codes, names = named_codes(self.table[name])
        return Units("blocks" if name == BLOCK else f"values of “{name}”", codes, names, hash_text(names))

    @cached_property
    def class_names(self) -> list[str]:
        has_classes = self.task in (Task.BINARY, Task.MULTICLASS) and len(self._target[1]) <= MAX_CLASSES
        return sorted(self._target[1].to_pylist()) if has_classes else []

    @cached_property
    def classes(self) -> np.ndarray:
        """Each row's index in `class_names`; -1 where the target is unknown or is no class."""
        if not self.class_names:
            return np.full(len(self), -1)
        codes, names = self._target
        index = {name: at for at, name in enumerate(self.class_names)}
        return np.array([*(index[name] for name in names.to_pylist()), -1])[codes]

    @cached_property
    def strata(self) -> np.ndarray:
        """Classes, or tenths of a numeric target; unknown targets are a stratum of their own."""
        if not self.design.stratified:
            return np.zeros(len(self), dtype=np.int64)
        if self.task is not Task.REGRESSION or kind_of(self.table, self.roles.target) is Kind.TEXT:
            return self.classes + 1
        values = arrays.numbers(self.table[self.roles.target])
        known = np.isfinite(values)
        edges = np.quantile(values[known], np.arange(1, TARGET_BINS) / TARGET_BINS) if known.any() else np.empty(0)
        return np.where(known, np.searchsorted(edges, values) + 1, 0)

    @cached_property
    def _target(self) -> tuple[np.ndarray, pa.Array]:
        return named_codes(self.table[self.roles.target])

    @property
    def date_column(self) -> str:
        if not self.roles.date:
            raise InputError("Dividing by time needs a date. Name the column that holds it.", setting="date")
        return self.roles.date

    @cached_property
    def times(self) -> np.ndarray:
        return self._times(self.date_column)

    @cached_property
    def label_times(self) -> np.ndarray | None:
        return self._times(self.roles.label_time) if self.roles.label_time else None

    @property
    def has_calendar(self) -> bool:
        return kind_of(self.table, self.roles.date or self.roles.label_time or self.date_column) is Kind.TIME

    @property
    def gap(self) -> float:
        return self.design.gap * (MICROSECONDS_PER_DAY if self.has_calendar else 1)

    def instant(self, text: str, setting: str) -> float:
        try:
            return parse_instant(text, Kind.TIME if self.has_calendar else Kind.NUMBER)
        except InputError as error:
            raise InputError(f"The {setting} {error.message}", setting=setting) from None

    def period_codes(self, at_least: int) -> np.ndarray:
        """Each row's period, from 0. With none named: days if there are enough, or else each time by itself."""
        divide = periods.calendar_periods if self.has_calendar else periods.numeric_periods
        if self.design.period:
            return np.unique(divide(self.times, self.design.period), return_inverse=True)[1]
        if self.has_calendar:
            days, codes = np.unique(divide(self.times, "day"), return_inverse=True)
            if len(days) >= at_least:
                return codes
        return np.unique(self.times, return_inverse=True)[1]

    def _times(self, name: str) -> np.ndarray:
        """Microseconds since 1970, or the column's own numbers; NaN where missing."""
        kind = kind_of(self.table, name)
        if kind not in (Kind.TIME, Kind.NUMBER) or self.table[name].null_count == len(self):
            return np.full(len(self), np.nan)
        if (kind is Kind.TIME) != self.has_calendar:
            raise InputError(
                "The date and the label time must both be dates, or both be numbers.", setting="label_time"
            )
        return arrays.numbers(self.table[name])

    @cached_property
    def points(self) -> np.ndarray:
        return geometry.points(self.table, self.roles)

    @property
    def needs_blocks(self) -> bool:
        made = self.design.block_size is not None or not self.roles.block
        return self.design.method == "block" and made and self.roles.block != BLOCK

    def blanks(self) -> dict[str, np.ndarray]:
        """For each thing that the design needs of a row, the rows that lack it."""
        given = replace(self, roles=replace(self.roles, block=None)) if self.needs_blocks else self
        blanks = {f"one of the {units.subject}": units.codes < 0 for units in given.protected}
        if self.design.chronological:
            blanks[f"a readable date in “{self.date_column}”"] = ~np.isfinite(self.times)
        if self.needs_blocks and not self.roles.coordinates:
            raise InputError("Blocks need a block column, or coordinates to make them from.", setting="block")
        if self.design.buffer or self.needs_blocks:
            blanks["usable coordinates"] = ~geometry.located(self.points)
        return blanks

    def with_blocks(self) -> Self:
        """These rows with their blocks made, if the design needs that, and the size written into the design."""
        if not self.needs_blocks:
            return self
        plane, degrees = geometry.coordinates(self.table, self.roles), bool(self.roles.lon)
        # Smaller blocks would balance better, but would cut a cluster of sites into parts that predict each other.
        count = self.design.folds or USUAL_FOLDS
        size = self.design.block_size or blocks.fitting_size(plane, count, degrees=degrees, each=1)
        if not self.design.crossed and (others := replace(self, roles=replace(self.roles, block=None)).protected):
            plane = blocks.gathered(plane, link(others).codes, size, degrees=degrees)
        table = with_column(self.table, BLOCK, blocks.block_names(plane, size, degrees=degrees))
        return replace(self.redesigned(block_size=size), table=table, roles=replace(self.roles, block=BLOCK))


def named_codes(column: arrays.Column) -> tuple[np.ndarray, pa.Array]:
    codes, levels = arrays.codes(column)
    return codes, arrays.as_text(levels)
