"""Rows as files."""

import tempfile
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from django.conf import settings
from django.http import FileResponse

from registry.core.arrays import from_numpy, texts
from registry.core.roles import loosely
from registry.core.table import EXCLUDED, ID, KEY, REASON, SIDE, Side, with_column
from registry.core.writing import plain, write_csv
from registry.seal import rows
from registry.tables.models import TableVersion

OBSERVATION_ID = "observation_id"
CONTENT_TYPES = {"parquet": "application/vnd.apache.parquet", "csv": "text/csv; charset=utf-8"}


def development_rows(version: TableVersion, offset: int = 0, limit: int | None = None) -> pa.Table:
    if offset or limit:
        table = rows.development_page(version.file, offset=offset, limit=limit or version.reconciliation["development"])
    else:
        table = rows.development(version.file)
    # These rows are all included, even those that the file had excluded and a decision reinstated.
    for name, values in (
        (version.roles.excluded, table[EXCLUDED]),
        (version.roles.reason, pa.nulls(len(table), pa.string())),
    ):
        table = with_column(table, name, values) if name else table
    return with_ids(version, table)


def write_development(version: TableVersion, format: str, sink: IO[bytes]) -> None:
    _write(development_rows(version), format, sink)


def development_file(version: TableVersion, format: str, offset: int = 0, limit: int | None = None) -> FileResponse:
    return as_response(development_rows(version, offset, limit), format, f"development_v{version.number}")


def picked_file(version: TableVersion, keys: np.ndarray, name: str) -> FileResponse:
    """These rows as a CSV. On a sealed row only the open columns are filled."""
    table = rows.picked(version.experiment, version.file, keys)
    side = texts([side.name.lower() for side in Side]).take(from_numpy(table[SIDE].to_numpy()))
    books = {
        "row_key": table[KEY],
        "row_side": side,
        "row_excluded": table[EXCLUDED],
        "row_exclusion_reason": table[REASON],
    }
    shown = with_ids(version, table)
    for header, values in books.items():
        shown = shown.append_column(header, values)
    return as_response(shown, "csv", name)


def as_response(table: pa.Table, format: str, name: str) -> FileResponse:
    file = tempfile.TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR)  # noqa: SIM115  (the response closes it)
    # As small as Snappy, and read in half the time. A package keeps Snappy, which every reader has.
    _write(table, format, file, compression="lz4")
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{name}.{format}", content_type=CONTENT_TYPES[format])


def with_ids(version: TableVersion, table: pa.Table) -> pa.Table:
    """The user's columns, led by the ID under the one name that folds and predictions use."""
    own = plain(table)
    if namesake := next((name for name in own.column_names if loosely(name) == OBSERVATION_ID), None):
        is_the_id = version.roles.id == (namesake,)
        own = own.drop_columns(namesake) if is_the_id else own.rename_columns({namesake: f"{namesake}_in_file"})
    return own.add_column(0, OBSERVATION_ID, table[ID])


def _write(table: pa.Table, format: str, sink: IO[bytes], compression: str = "snappy") -> None:
    if format == "csv":
        write_csv(table, sink, for_people=True)
    else:
        coded = [field.name for field in table.schema if field.type == pa.string()]
        pq.write_table(table, sink, use_dictionary=coded, compression=compression)
