"""The saved folds, in the form that scikit-learn takes as `cv=`."""

from collections.abc import Callable, Iterator
from copy import copy
from functools import cached_property
from itertools import islice
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
lazy from sklearn.base import clone

from foldlock.client.errors import FoldlockError
from foldlock.client.frames import ID, ids_of
from registry.core.splitting import Folds, Split, from_table

Pair = tuple[np.ndarray, np.ndarray]

NO_IDS = (
    "These rows cannot be matched to the saved folds: they carry no IDs, and are not the rows of table() in its "
    "order. Keep the index that table() gave them, or an observation_id column."
)


class Splits:
    """Pairs of training and validation positions, with buffers, gaps and late labels already left out.

    Given to scikit-learn, it finds each row by its ID, so rows may be reordered or filtered first. Iterated over
    directly, it gives positions in the unchanged `table()`.
    """

    def __init__(self, stored: pa.Table, ids: pd.Index, table: Callable[[], pd.DataFrame], version: int) -> None:
        self._stored, self._ids = stored, ids
        #: The number of the fold registry.
        self.version = version
        self._table: Callable[[], pd.DataFrame] | None = table
        self._outer: str | None = None

    @cached_property
    def names(self) -> list[str]:
        return [split.name for split in self._splits(self._ids)]

    def __len__(self) -> int:
        return len(self.names)

    def __iter__(self) -> Iterator[Pair]:
        return ((split.train, split.validation) for split in self._splits(self._ids))

    def __getitem__(self, position: int) -> Pair:
        return next(islice(self, range(len(self))[position], None))

    def __repr__(self) -> str:
        return f"Splits({len(self)} folds of {len(self._ids):,} rows)"

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def __getstate__(self) -> dict[str, Any]:
        """A saved search holds its `cv`, and must not take the connection and its token along."""
        return vars(self) | {"_table": None}

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:  # noqa: N803
        return len(self)

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Pair]:  # noqa: N803
        return ((split.train, split.validation) for split in self._complete(self._identify(X, y)))

    def inner(self, outer: str) -> Splits:
        """The saved inner folds of one outer fold, for tuning within its training rows."""
        nested = copy(self)
        nested._table, nested._outer = self._table, outer
        nested.names = [split.name for split in nested._splits(self._ids)]
        if not nested.names:
            raise FoldlockError(f"The fold “{outer}” has no saved inner folds. The folds are: {', '.join(self.names)}.")
        return nested

    def predict(self, model: Any, X: Any, y: Any) -> pd.DataFrame:  # noqa: N803
        """Out-of-fold predictions of a scikit-learn style model, as `log_run` takes them.

        Unlike `cross_val_predict` it accepts folds that validate only some rows, as forward and holdout folds do.
        """
        ids, parts = self._identify(X, y), []
        for split in self._complete(ids)[: len(list(self._folds(ids).repeats[0].splits()))]:
            fitted = clone(model).fit(_take(X, split.train), _take(y, split.train))
            parts.append(predictions_of(fitted, _take(X, split.validation), ids[split.validation]))
        # A class that a fold never trained on has no column there, and no chance.
        joined = pd.concat(parts)
        joined = joined.fillna({name: 0 for name in joined if name.startswith("probability_")})
        # So that the run's record says what the model saw, and not what it was meant to see.
        joined.attrs = {"fold_registry": self.version, "columns": [*map(str, getattr(X, "columns", ()))]}
        return joined

    @cached_property
    def _table_folds(self) -> Folds:
        return self._laid_over(self._ids)

    def _folds(self, ids: pd.Index) -> Folds:
        """Finding a long table's IDs takes a while, so it is done once for the rows that are usually given."""
        return self._table_folds if ids is self._ids else self._laid_over(ids)

    def _laid_over(self, ids: pd.Index) -> Folds:
        return from_table(self._stored, pa.table({ID: pa.array(ids).cast(pa.string())}), key=ID)

    def _splits(self, ids: pd.Index) -> Iterator[Split]:
        folds = self._folds(ids)
        return folds.inner_splits(self._outer) if self._outer else folds.splits()

    def _complete(self, ids: pd.Index) -> list[Split]:
        splits = list(self._splits(ids))
        if emptied := sorted(set(self.names) - {split.name for split in splits}):
            raise FoldlockError(f"These rows leave fold {', '.join(emptied)} with nothing to train on or to validate.")
        return splits

    def _identify(self, features: Any, labels: Any) -> pd.Index:
        known = [ids for ids in map(ids_of, (features, labels)) if ids is not None]
        if not known:
            if self._table is None or not _in_table_order(self._table(), features, labels):
                raise FoldlockError(NO_IDS)
            return self._ids
        if not known[0].equals(known[-1]):
            raise FoldlockError("X and y hold different rows, or the same rows in different orders.")
        if known[0].equals(self._ids):
            return self._ids
        if not known[0].is_unique:
            raise FoldlockError("Some IDs are repeated. Resample inside each training fold, not before the split.")
        if strangers := int((self._ids.get_indexer(known[0]) < 0).sum()):
            raise FoldlockError(f"{strangers:,} of these rows are not development rows that the saved folds know.")
        return known[0]


def predictions_of(model: Any, rows: Any, ids: Any = None) -> pd.DataFrame:
    """What a fitted model says about these rows, with a probability for each class if it gives them."""
    frame = pd.DataFrame({"prediction": np.ravel(model.predict(rows))}, index=ids_of(rows) if ids is None else ids)
    if hasattr(model, "predict_proba"):
        frame[[f"probability_{name}" for name in model.classes_]] = model.predict_proba(rows)
    return frame


def _take(rows: Any, positions: np.ndarray) -> Any:
    return rows.iloc[positions] if hasattr(rows, "iloc") else np.asarray(rows)[positions]


def _in_table_order(table: pd.DataFrame, features: Any, labels: Any) -> bool:
    """Rows without IDs are in order if columns copied from the table tell them apart, or if they hold nothing else."""
    if np.ndim(features) == 0 or not hasattr(features, "__array__") or len(features) != len(table):
        return False
    given = [column for part in (features, labels) if part is not None for _, column in pd.DataFrame(part).items()]
    names = {_digest(column): name for name, column in table.items()}
    copied = [names[digest] for digest in map(_digest, given) if digest in names]
    return len(copied) == len(given) or (bool(copied) and not table.duplicated(copied).any())


def _digest(column: pd.Series) -> int:
    try:
        values = column.to_numpy(float, na_value=np.nan)
    except ValueError, TypeError:
        values = column.astype(str).to_numpy(object)
    return hash(pd.util.hash_array(values).tobytes())
