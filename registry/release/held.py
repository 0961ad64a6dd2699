"""The rows that are held out, as the first release fixes them."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from registry.core import arrays
from registry.core.table import ID, KEY, SIDE, Side, has, unreadable_name, with_column
from registry.plans.models import PlanVersion
from registry.release.models import Opening
from registry.seal import whole
from registry.tables.building import final_rows
from registry.tables.deciding import original_name
from registry.tables.exports import with_ids
from registry.tables.versions import supplements


class HeldRows:
    def __init__(self, plan: PlanVersion, opening: Opening | None) -> None:
        self.plan, self.opening, self.roles = plan, opening, plan.table_version.roles
        self._supplied = supplements(plan.table_version).count()

    @cached_property
    def table(self) -> pa.Table:
        """In order of ID, since a file's own order can tell its labels."""
        if self.opening:
            return whole.read(self.opening.file)
        test = self._latest.filter(arrays.from_numpy(arrays.numbers(self._latest[SIDE]) == Side.TEST))
        return test.take(pc.sort_indices(arrays.as_text(test[ID])))

    def keep(self) -> str:
        return self.opening.file if self.opening else whole.write(self.table)

    def is_outdated(self) -> bool:
        """Whether rows or labels have been supplied since these were read."""
        return supplements(self.plan.table_version).count() != self._supplied

    def predictors(self, columns: list[str]) -> pa.Table:
        return with_ids(self.plan.table_version, self.table.select([ID, *columns]))

    def labels(self) -> pa.Table:
        return with_ids(self.plan.table_version, self.labelled().select([ID, self.roles.target]))

    def labelled(self) -> pa.Table:
        """The rows with the labels that have arrived since. A label that was there at the opening never changes."""
        table = self.table
        for name in self.roles.columns("target", "label_time"):
            if table[name].null_count:
                table = with_column(table, name, pc.coalesce(_decoded(table[name]), self._arrived(name)))
        return table

    def pending(self) -> int:
        """How many labels are still blank. One that cannot be read has arrived, as has one recoded to blank."""
        target = self.roles.target
        if not self.table[target].null_count:
            return 0
        blank = arrays.missing(self.labelled()[target])
        for name in (unreadable_name(target), original_name(target)):
            if has(self._latest, name):
                blank &= ~arrays.flags(pc.not_equal(self._arrived(name), arrays.scalar("")))
        return int(np.count_nonzero(blank))

    @cached_property
    def _latest(self) -> pa.Table:
        return final_rows(self.plan.table_version)

    def _arrived(self, name: str) -> pa.ChunkedArray:
        return _decoded(self._latest[name]).take(pc.index_in(self.table[KEY], arrays.whole(self._latest[KEY])))


def _decoded(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return column.cast(pa.string()) if pa.types.is_dictionary(column.type) else column
