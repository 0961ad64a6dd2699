"""Whole rows, sealed cells and all.

Only table building, reservation, the audit and the release may import this; import-linter holds them to it.
Everything else asks `registry.seal.rows`.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.parquet as pq

from registry.core.table import ID
from registry.seal.files import DamagedFileError, Store, scratch

#: Uploaded files and table versions.
vault = Store("sealed")

#: Small enough that a page can read the groups that hold its rows, and no others.
ROWS_PER_GROUP = 16_384
#: Parquet repeats a dictionary in every row group, so a long one is better written out.
LONGEST_DICTIONARY = 1_000


def write(table: pa.Table) -> str:
    """Store a table version, having reopened the file and compared it with what was meant."""
    table = _with_short_dictionaries(table)
    coded = [field.name for field in table.schema if pa.types.is_dictionary(field.type)]
    with scratch() as path:
        pq.write_table(
            table,
            path,
            row_group_size=ROWS_PER_GROUP,
            compression="lz4",
            use_dictionary=coded,
            write_statistics=False,
            write_page_checksum=True,
        )
        with pq.ParquetFile(path) as file:
            same_shape = file.metadata.num_rows == table.num_rows and file.schema_arrow.equals(table.schema)
            if not (same_shape and file.read([ID])[ID].cast(pa.string()).equals(table[ID].cast(pa.string()))):
                raise OSError("The table did not read back as it was written.")
        return vault.keep(path)


def read(checksum: str, columns: Sequence[str] | None = None) -> pa.Table:
    with opened(checksum, verify=columns is None) as file:
        return file.read(columns)


@contextmanager
def opened(checksum: str, *, verify: bool = False) -> Iterator[pq.ParquetFile]:
    """A table version's file. Each page of it is checked as it is read; `verify` hashes the whole file first."""
    path = vault.path(checksum, verify=verify)
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            yield file
    except (OSError, pa.ArrowInvalid) as error:
        raise DamagedFileError(checksum) from error


def _with_short_dictionaries(table: pa.Table) -> pa.Table:
    for position, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        if pa.types.is_dictionary(column.type) and any(len(c.dictionary) > LONGEST_DICTIONARY for c in column.chunks):
            table = table.set_column(position, name, column.cast(pa.string()))
    return table
