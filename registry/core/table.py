"""The shape of a table in memory: one Arrow table, with Foldlock's own columns beside the user's.

Bookkeeping travels as ordinary columns under a reserved prefix, so that filtering, joining and
saving a table need no code of ours to keep it aligned.

| Kind    | Arrow type                                  |
|---------|---------------------------------------------|
| number  | `float64`, whole numbers too                |
| text    | `string`, or a dictionary of strings        |
| boolean | `bool`                                      |
| time    | `timestamp[us, UTC]`                        |

A missing cell is null. So is a filled cell that cannot be read as its column's kind; its text is
kept in the column that `unreadable_name` gives, which exists only where there is such a cell.
"""

from enum import IntEnum, StrEnum

import pyarrow as pa

PREFIX = "foldlock:"

#: True where the file's row had fewer cells than its header. Absent if none had.
SHORT = f"{PREFIX}short"
#: The row's internal key, a whole number from 1. In a first upload it is the row's position.
KEY = f"{PREFIX}key"
#: The observation ID as one text: the ID columns joined, or a generated ID. Null where blank.
ID = f"{PREFIX}id"
#: A `Side`, as `int8`.
SIDE = f"{PREFIX}side"
EXCLUDED = f"{PREFIX}excluded"
REASON = f"{PREFIX}reason"
#: The outer fold's name, as text. Absent if there are no folds.
FOLD = f"{PREFIX}fold"

TIME_TYPE = pa.timestamp("us", tz="UTC")


class Kind(StrEnum):
    NUMBER = "number"
    TEXT = "text"
    BOOLEAN = "boolean"
    TIME = "time"


class Side(IntEnum):
    UNASSIGNED = 0
    DEVELOPMENT = 1
    TEST = 2


def kind_of(table: pa.Table, name: str) -> Kind:
    arrow_type = table.schema.field(name).type
    if pa.types.is_floating(arrow_type) or pa.types.is_integer(arrow_type):
        return Kind.NUMBER
    if pa.types.is_boolean(arrow_type):
        return Kind.BOOLEAN
    return Kind.TIME if pa.types.is_timestamp(arrow_type) else Kind.TEXT


def headers(table: pa.Table) -> list[str]:
    """The user's own columns, in their order."""
    return [name for name in table.column_names if not name.startswith(PREFIX)]


def unreadable_name(name: str) -> str:
    return f"{PREFIX}unreadable:{name}"


def has(table: pa.Table, name: str) -> bool:
    return table.schema.get_field_index(name) >= 0


def with_column(table: pa.Table, name: str, values: pa.Array | pa.ChunkedArray) -> pa.Table:
    """The table with this column replaced in place, or added at the end."""
    position = table.schema.get_field_index(name)
    return table.set_column(position, name, values) if position >= 0 else table.append_column(name, values)
