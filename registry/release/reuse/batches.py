"""The units that are compared: rows that were given one side at one time, as one table version holds them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from registry.core.hashing import checksum
from registry.core.table import KEY, Side
from registry.experiments.models import Experiment
from registry.seal import whole
from registry.seal.columns import Marks
from registry.seal.files import shelf
from registry.seal.models import Placement, State
from registry.tables.building.reading import keys_of_part
from registry.tables.layout import Layout
from registry.tables.models import Source, TableVersion

#: Columns that name or file a row. A copy can change them all and still be the same observations.
NAMING_ROLES = ("id", "site", "group", "block", "source_keys", "fold", "partition", "excluded", "reason", "ignore")


@dataclass(frozen=True)
class Batch:
    placement: Placement
    side: Side
    version: TableVersion

    @property
    def experiment(self) -> Experiment:
        return self.placement.experiment

    @property
    def name(self) -> str:
        return f"{self.placement.id}.{self.side.value}"

    @property
    def is_test(self) -> bool:
        return self.side == Side.TEST and self.placement.round.state != State.SPENT

    @property
    def is_exposed(self) -> bool:
        return self.side == Side.DEVELOPMENT or self.placement.round.state != State.SEALED

    @cached_property
    def keys(self) -> np.ndarray:
        placed = shelf.read_table(self.placement.file)
        return placed["key"].to_numpy()[placed["side"].to_numpy() == self.side]

    def predictors(self) -> tuple[pa.Table, np.ndarray]:
        """Those of the whole table version, and a mask of this batch's rows. No label column is read."""
        marks, naming = Marks.of(self.experiment), self.version.roles.columns("target", *NAMING_ROLES)
        names = [name for name in self.version.headers if name not in naming and not marks.is_label(name)]
        table = whole.read(self.version.file, [KEY, *names])
        return table.select(names), np.isin(table[KEY].to_numpy(), self.keys)

    def origins(self) -> np.ndarray:
        """For each row, a number that stands for its file's checksum and its place in that file."""
        found = []
        for part in Layout.from_json(self.version.setup.layout).parts:
            keys = keys_of_part(part, Source.objects.get(id=part.source).rows or 0)
            file = int(checksum([part.sha256, part.settings.get("sheet") or ""])[:15], 16)
            found.append(file + np.flatnonzero(np.isin(keys, self.keys)))
        return np.concatenate(found)


def batches(experiment: Experiment) -> list[Batch]:
    """A new upload can change the cells of rows that are placed already, so each has batches of its own."""
    versions, found = list(experiment.table_versions.reverse()), []
    for earlier, placement in enumerate(experiment.placements.select_related("round")):
        holding = {
            version.setup_id: version for version in versions if len(version.recipe["sides"]["placements"]) > earlier
        }
        rows = {Side.DEVELOPMENT: placement.development, Side.TEST: placement.test}
        sides = [side for side in rows if rows[side]]
        found += [Batch(placement, side, version) for side in sides for version in holding.values()]
    return found
