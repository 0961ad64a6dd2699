"""Sets of rows, named by key. A few are listed in place; more go in a file, never in the database."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from registry.core.arrays import flags, from_numpy, texts
from registry.core.errors import InputError
from registry.core.table import ID, KEY
from registry.seal.files import DamagedFileError, shelf

Selection = dict[str, Any]

MOST_LISTED = 20


def keep(keys: Iterable[int] | np.ndarray) -> Selection:
    unique = np.unique(np.asarray(keys, np.int64))
    if len(unique) <= MOST_LISTED:
        return {"count": len(unique), "keys": unique.tolist()}
    return {"count": len(unique), "file": shelf.keep_table(pa.table({KEY: from_numpy(unique)}))}


def keys_of(selection: Selection) -> np.ndarray:
    if "file" in selection:
        return shelf.read_table(selection["file"])[KEY].to_numpy()
    return np.array(selection.get("keys", []), np.int64)


def token(selection: Selection) -> str:
    """The selection as a word for a link or an API call. It holds keys alone, so it needs no signature."""
    return selection.get("file") or "-".join(map(str, selection["keys"]))


def from_token(word: str) -> np.ndarray:
    if re.fullmatch(r"[0-9]{1,15}(-[0-9]{1,15})*", word):
        return np.array(word.split("-"), np.int64)
    try:
        if re.fullmatch("[0-9a-f]{64}", word):
            return keys_of({"file": word})
    except DamagedFileError, KeyError, pa.ArrowInvalid:
        pass
    raise InputError("That selection of rows is not known. Start again from the finding.", setting="selection")


def with_ids(table: pa.Table, ids: list[str]) -> np.ndarray:
    """The keys of every row that has one of these IDs."""
    found = flags(pc.is_in(table[ID], value_set=texts(ids)))
    present = set(table[ID].filter(from_numpy(found)).to_pylist())
    if absent := [name for name in ids if name not in present]:
        raise InputError(f"No row has the ID “{absent[0]}”.", setting="ids")
    return table[KEY].to_numpy()[found]


class Positions:
    """Finds rows in one table by key, at a cost that does not depend on the table's length."""

    def __init__(self, table: pa.Table) -> None:
        keys = table[KEY].to_numpy()
        self._by_key = np.full(keys.max(initial=0) + 1, -1)
        self._by_key[keys] = np.arange(len(keys))

    def of(self, keys: np.ndarray) -> np.ndarray:
        """Keys that the table lacks are passed over: a later source version may have dropped their rows."""
        found = self._by_key[keys[keys < len(self._by_key)]]
        return found[found >= 0]
