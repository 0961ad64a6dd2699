"""The only way to rows for a page, an export or a model: development rows whole, and open columns of the rest."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from django.core.files import File

from registry.core.arrays import flags, from_numpy, numbers
from registry.core.table import EXCLUDED, FOLD, ID, KEY, REASON, SIDE, Side, unreadable_name
from registry.experiments.models import Experiment
from registry.seal import whole
from registry.seal.columns import Marks
from registry.seal.files import on_disk

BOOKKEEPING = (KEY, ID, SIDE, EXCLUDED, REASON, FOLD)


def deposit(upload: File[bytes]) -> str:
    """Keep an uploaded file byte for byte, and return its checksum. Nothing here gives it back."""
    with on_disk(upload) as path:
        return whole.vault.keep(path)


def development(file: str, columns: Sequence[str] | None = None) -> pa.Table:
    """The included development rows of a table version: these columns, or all, and the bookkeeping."""
    with whole.opened(file, verify=columns is None) as parquet:
        table = parquet.read(_with_companions(parquet, columns))
    return _decoded(table.filter(from_numpy(_is_development(table) & ~flags(table[EXCLUDED]))))


def open_cells(experiment: Experiment, file: str, columns: Sequence[str] = ()) -> pa.Table:
    """Every row of a table version, with the bookkeeping and those of these columns that are open."""
    marks = Marks.of(experiment)
    with whole.opened(file) as parquet:
        return parquet.read(_with_companions(parquet, [name for name in columns if marks.is_open(name)]))


def development_page(file: str, *, offset: int, limit: int, columns: Sequence[str] | None = None) -> pa.Table:
    with whole.opened(file) as parquet:
        sides = parquet.read([SIDE, EXCLUDED])
        positions = np.flatnonzero(_is_development(sides) & ~flags(sides[EXCLUDED]))
        return _take(parquet, positions[offset : offset + limit], columns)


def picked(experiment: Experiment, file: str, keys: np.ndarray, columns: Sequence[str] | None = None) -> pa.Table:
    """The rows with these keys, in the table's order. On a sealed row, every cell outside the open columns is null."""
    with whole.opened(file) as parquet:
        table = _take(parquet, np.flatnonzero(np.isin(parquet.read([KEY])[KEY].to_numpy(), keys)), columns)
    marks, unsealed = Marks.of(experiment), from_numpy(_is_development(table))
    shown = {
        *BOOKKEEPING,
        *(n for name in table.column_names if marks.is_open(name) for n in (name, unreadable_name(name))),
    }
    cells = [
        column if name in shown else pc.if_else(unsealed, column, pa.nulls(len(column), column.type))
        for name, column in zip(table.column_names, table.columns, strict=True)
    ]
    return pa.Table.from_arrays(cells, names=table.column_names)


def _take(parquet: pq.ParquetFile, positions: np.ndarray, columns: Sequence[str] | None) -> pa.Table:
    """Read only the row groups that hold these positions."""
    groups, slot = np.unique(positions // whole.ROWS_PER_GROUP, return_inverse=True)
    table = parquet.read_row_groups(groups.tolist(), _with_companions(parquet, columns))
    return _decoded(table.take(from_numpy(slot * whole.ROWS_PER_GROUP + positions % whole.ROWS_PER_GROUP)))


def _with_companions(parquet: pq.ParquetFile, columns: Sequence[str] | None) -> list[str]:
    stored = parquet.schema_arrow.names
    wanted = set(stored) if columns is None else {*BOOKKEEPING, *columns, *map(unreadable_name, columns)}
    return [name for name in stored if name in wanted]


def _is_development(table: pa.Table) -> np.ndarray:
    return numbers(table[SIDE]) == Side.DEVELOPMENT


def _decoded(table: pa.Table) -> pa.Table:
    """A dictionary outlives the rows that were filtered out, and would carry their values along."""
    fields = [field.with_type(pa.string()) if pa.types.is_dictionary(field.type) else field for field in table.schema]
    return table.cast(pa.schema(fields))
