"""A fold registry as files."""

import io
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from django.http import Http404

from registry.core import splitting
from registry.core.arrays import as_text, codes, flags, from_numpy, numbers
from registry.core.splitting.assignment import numbered
from registry.core.table import EXCLUDED, ID, SIDE, Side, with_column
from registry.core.writing import write_csv
from registry.experiments.refusals import Blocked
from registry.folds.models import FoldRegistry
from registry.folds.registries import folds_for
from registry.seal import rows
from registry.tables.models import TableVersion

REGISTRY_FILE, COMPANION_FILE = "fold_registry.csv", "fold_registry_companion.csv"
SPLITS_KEY = "observation_id"


def registry_files(registry: FoldRegistry, version: TableVersion, *, anonymous: bool = False) -> dict[str, bytes]:
    """The registry over this version's included rows, and its companion if that has anything to say.

    Anonymous files number the rows, units and folds instead of naming them.
    """
    columns = [*version.roles.open_columns, *(registry.fold_design.protect or ())]
    development = rows.development(version.file, columns)
    listed = pa.concat_tables([development, _test_rows(version, development.schema)], promote_options="default")
    folds = folds_for(registry, development)
    if anonymous:
        listed = with_column(listed, ID, as_text(from_numpy(np.arange(1, len(listed) + 1))))
        folds = replace(folds, repeats=[replace(it, names=numbered(len(it.names))) for it in folds.repeats])
    main = splitting.registry_table(folds, listed, version.roles, version=registry.number)
    for name in ("group", "spatial_block") if anonymous else ():
        main = with_column(main, name, _numbered(main[name]))
    tables = {REGISTRY_FILE: main, COMPANION_FILE: splitting.companion_table(folds, listed)}
    return {name: _csv(table) for name, table in tables.items() if len(table)}


def file_names(registry: FoldRegistry) -> list[str]:
    design = registry.fold_design
    has_companion = design.repeats > 1 or design.inner_folds or any(it["dropped"] for it in registry.summary["folds"])
    return [REGISTRY_FILE, COMPANION_FILE] if has_companion else [REGISTRY_FILE]


def registry_file(registry: FoldRegistry, name: str) -> bytes:
    """One of the registry's files, over the table that it was drawn on."""
    if name not in file_names(registry):
        raise Http404
    return registry_files(registry, registry.table_version)[name]


def splits_file(registry: FoldRegistry, version: TableVersion) -> bytes:
    """Parquet, from which `splitting.from_table(..., key="observation_id")` rebuilds every split."""
    table = rows.development(version.file, [])
    ids = as_text(table[ID])
    if ids.null_count or len(ids.unique()) < len(ids):
        raise Blocked("Some development rows have a blank or repeated ID. Repair them first: the audit lists them.")
    stored = splitting.to_table(folds_for(registry, table), pa.table({SPLITS_KEY: ids}), key=SPLITS_KEY)
    pq.write_table(stored, buffer := io.BytesIO(), compression="zstd")
    return buffer.getvalue()


def _test_rows(version: TableVersion, schema: pa.Schema) -> pa.Table:
    table = rows.open_cells(version.experiment, version.file, version.roles.columns("group", "block"))
    table = table.filter(from_numpy((numbers(table[SIDE]) == Side.TEST) & ~flags(table[EXCLUDED])))
    return table.cast(pa.schema([schema.field(name) for name in table.column_names]))


def _numbered(column: pa.ChunkedArray) -> pa.Array:
    positions, _ = codes(column)
    return as_text(from_numpy(positions + 1, positions < 0))


def _csv(table: pa.Table) -> bytes:
    write_csv(table, buffer := io.BytesIO(), for_people=True)
    return buffer.getvalue()
