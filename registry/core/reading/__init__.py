"""The one reader of tables: delimited text, gzip, Parquet and Excel."""

from registry.core.reading.files import sheet_names
from registry.core.reading.settings import Limits, ReadSettings
from registry.core.reading.tables import read_headers, read_table, read_with_roles, row_lines

__all__ = ["Limits", "ReadSettings", "read_headers", "read_table", "read_with_roles", "row_lines", "sheet_names"]
