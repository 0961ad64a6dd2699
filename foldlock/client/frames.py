"""DataFrames to files and back. They travel as Parquet, so IDs stay text and types stay as they are."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from foldlock.client.errors import FoldlockError

ID = "observation_id"

type Rows = pd.DataFrame | str | os.PathLike[str]
type Predictions = pd.Series | Rows


def as_frame(table: pa.Table, *, categories: bool = False) -> pd.DataFrame:
    """The IDs are also the index, so they follow the rows through any sorting, filtering or choice of columns.

    The index has no name, since pandas refuses to sort or merge on one that a column shares.
    """
    text = [field.name for field in table.schema if field.type == pa.string() and field.name != ID]
    frame = table.to_pandas(categories=text if categories else None, split_blocks=False)
    for name in (field.name for field in table.schema if field.type == pa.bool_() and table[field.name].null_count):
        frame[name] = frame[name].astype("boolean")
    frame.index = pd.Index(frame[ID]).rename(None)
    return frame


def ids_of(rows: Any) -> pd.Index | None:
    """From the ID column, or else from an index of text. An index of numbers may be only positions."""
    if isinstance(rows, pd.DataFrame) and ID in rows:
        return pd.Index(rows[ID].astype(str))
    has_text_index = isinstance(rows, pd.DataFrame | pd.Series) and rows.index.inferred_type == "string"
    return rows.index if has_text_index else None


@contextmanager
def as_file(rows: Rows, name: str) -> Iterator[tuple[str, IO[bytes]]]:
    """A file's name and content: a path as it is, byte for byte, or a frame as Parquet."""
    if not isinstance(rows, pd.DataFrame):
        with Path(rows).expanduser().open("rb") as file:
            yield Path(rows).name, file
        return
    with tempfile.TemporaryFile() as written:
        pq.write_table(_as_table(rows), written, use_dictionary=False)
        yield f"{name}.parquet", written


def with_ids(predictions: Predictions) -> Rows:
    if isinstance(predictions, str | os.PathLike):
        return predictions
    if (ids := ids_of(predictions)) is None:
        raise FoldlockError(
            "Predictions need their IDs. Pass pd.Series(values, index=rows.index), "
            f"or a DataFrame with the columns {ID} and prediction."
        )
    frame = predictions.to_frame("prediction") if isinstance(predictions, pd.Series) else predictions
    return frame.reset_index(drop=True).assign(**{ID: ids})


def in_order_of_id(rows: Rows) -> Rows:
    """So that the same predictions always make the same file."""
    return rows.sort_values(ID) if isinstance(rows, pd.DataFrame) else rows


def _as_table(frame: pd.DataFrame) -> pa.Table:
    """An index with a name is a column that was set aside, such as a date. One without is left behind."""
    named = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(named) if named else frame
    try:
        return pa.Table.from_pandas(frame.rename(columns=str), preserve_index=False).replace_schema_metadata()
    except (ValueError, TypeError, NotImplementedError) as error:
        raise FoldlockError(f"The DataFrame cannot be written as a table. {error.args[-1]}") from error
