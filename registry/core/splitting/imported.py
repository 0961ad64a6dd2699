"""Folds that were drawn elsewhere."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from registry.core import arrays
from registry.core.errors import InputError
from registry.core.identity import joined_text
from registry.core.modelling import holdout_parts
from registry.core.roles import HeaderIndex
from registry.core.splitting import periods
from registry.core.splitting.assignment import TRAIN, TRAIN_NAME, Assignment
from registry.core.splitting.design import MAX_FOLDS
from registry.core.splitting.rows import Rows, named_codes
from registry.core.table import FOLD, ID, has, headers, with_column

ID_HEADERS = ("observation_id", "id")
FOLD_HEADERS = ("outer_fold", "fold")


def imported_folds(rows: Rows) -> Assignment:
    codes, found = named_codes(_fold_column(rows))
    if blank := np.count_nonzero(codes < 0):
        raise InputError(
            f"{blank:,} of the development rows have no fold. Give each one, exclude them, or draw new folds.",
            setting="strategy",
        )
    if len(found) > MAX_FOLDS + 1:
        raise InputError(
            f"That column has {len(found):,} values, and {MAX_FOLDS} folds are the most.", setting="column"
        )
    names = found.to_pylist()
    validated = [at for at in natural_order(names) if names[at].casefold() != TRAIN_NAME]
    if rows.design.chronological:
        validated = _later_folds(rows, codes, validated, len(names))
    if not validated or len(names) < 2:
        raise InputError(
            "The rows are all in one part, so nothing can be validated. Draw new folds.", setting="strategy"
        )
    index = np.full(len(names), TRAIN)
    index[validated] = np.arange(len(validated))
    return Assignment([names[at] for at in validated], index[codes], rows.design.chronological)


def fold_listing(file: pa.Table, id_columns: Sequence[str]) -> pa.Table:
    """The IDs and folds of a file that was read as text. It may spell its IDs in the table's own columns."""
    index = HeaderIndex(headers(file))
    own = [found for found in map(index.find, id_columns) if found]
    id_names = own if own and len(own) == len(id_columns) else [_one_of(index, ID_HEADERS)]
    folds = arrays.as_text(file[_one_of(index, FOLD_HEADERS)])
    ids = joined_text(file, id_names).filter(folds.is_valid())
    if ids.null_count or len(ids.unique()) < len(ids):
        raise InputError("The fold file has blank or repeated IDs. List each row once.", setting="file")
    return pa.table({ID: ids, FOLD: folds.drop_null()})


def with_fold_file(table: pa.Table, listing: pa.Table) -> pa.Table:
    """The table with the folds of a `fold_listing`, which must cover all its rows."""
    found = pc.index_in(arrays.as_text(table[ID]), arrays.whole(listing[ID]))
    if found.null_count:
        raise InputError(
            f"The fold file gives no fold to {found.null_count:,} of the {len(table):,} development rows. "
            "List every one, with its ID as the table spells it.",
            setting="file",
        )
    return with_column(table, FOLD, listing[FOLD].take(found))


def natural_order(names: Sequence[str]) -> list[int]:
    """The indices that put `fold 2` before `fold 10`."""
    padded = [re.sub(r"\d+", lambda digits: digits[0].zfill(30), name) for name in names]
    return sorted(range(len(names)), key=lambda at: (padded[at], names[at]))


def _fold_column(rows: Rows) -> arrays.Column:
    table, roles = rows.table, rows.roles
    if rows.design.column:
        return table[HeaderIndex(headers(table)).require(rows.design.column, "column")]
    for name in (FOLD, roles.fold):
        if name and has(table, name) and table[name].null_count < len(table):
            return table[name]
    if (parts := holdout_parts(table, roles)) is not None:
        return parts
    raise InputError(
        "There are no folds to import. Name a fold column, or a partition column that says train and validation.",
        setting="strategy",
    )


def _later_folds(rows: Rows, codes: np.ndarray, validated: list[int], count: int) -> list[int]:
    """The folds in time order, but for the first, which has no past to train on."""
    _, *later = periods.in_time_order(codes, rows.times, count).tolist()
    if not set(later) <= set(validated):
        raise InputError("The training part does not come first in time. Draw forward folds.", setting="strategy")
    return later


def _one_of(index: HeaderIndex, usual: Sequence[str]) -> str:
    if found := next(filter(None, map(index.find, usual)), None):
        return found
    raise InputError(f"The fold file needs a column called {' or '.join(usual)}.", setting="file")
