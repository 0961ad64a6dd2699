"""Saved folds, laid over a table for those who fit, audit or export."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from django.core.cache import caches

from registry.core import splitting
from registry.core.arrays import blank_out, flags, numbers
from registry.core.splitting.drops import past_the_cutoff
from registry.core.splitting.rows import Rows
from registry.core.table import EXCLUDED, SIDE, Side
from registry.experiments.models import Experiment
from registry.folds.models import FoldRegistry
from registry.seal import rows
from registry.seal.files import shelf
from registry.tables.models import TableVersion

REMEMBERED_FOR = 7 * 24 * 3600


class Overlay(NamedTuple):
    """Saved folds as the audit takes them. Positions count the whole table's rows from 0."""

    #: Each row's outer fold, in place of the table's own.
    fold: pa.Array
    #: By fold, the rows that it leaves out.
    withheld: dict[str, np.ndarray]
    #: The development rows whose label misses the fit cutoff. They belong in no fit, the final one included.
    late: np.ndarray


def latest_registry(experiment: Experiment) -> FoldRegistry | None:
    return experiment.fold_registries.last()


def folds_for(registry: FoldRegistry, table: pa.Table) -> splitting.Folds:
    """The saved folds, as positions in any table that has row keys."""
    return splitting.from_table(shelf.read_table(registry.file), table)


def why_outdated(registry: FoldRegistry, version: TableVersion) -> str:
    """Empty if the registry still divides this version's included development rows."""
    if registry.table_version_id == version.id:
        return ""
    key = f"folds-outdated:{registry.file}:{version.file}"
    return str(caches["results"].get_or_set(key, lambda: _why_outdated(registry, version), REMEMBERED_FOR))


def audit_overlay(registry: FoldRegistry, table: pa.Table) -> Overlay:
    folds, developing = folds_for(registry, table), numbers(table[SIDE]) == Side.DEVELOPMENT
    first = folds.repeats[0]
    withheld = {first.names[fold]: np.concatenate([*drops.values()]) for fold, drops in first.dropped.items()}
    late = late_labels(registry, table) & developing & ~flags(table[EXCLUDED])
    return Overlay(blank_out(folds.labels(), ~developing), withheld, np.flatnonzero(late))


def late_labels(registry: FoldRegistry, table: pa.Table) -> np.ndarray:
    """A mask of the rows whose label came after the registry's fit cutoff, or never."""
    roles = registry.table_version.roles
    if not set(roles.time_columns) <= set(table.column_names):
        return np.zeros(len(table), dtype=bool)
    return past_the_cutoff(Rows(table, roles, registry.fold_design))


def _why_outdated(registry: FoldRegistry, version: TableVersion) -> str:
    folds = folds_for(registry, rows.development(version.file, []))
    if folds.unplaced:
        return f"Development rows that are newer than the saved folds have none ({folds.unplaced:,} of them)."
    if sum(1 for _ in folds.splits()) < len(registry.summary["folds"]):
        return "One of the saved folds has lost all its rows."
    return ""
