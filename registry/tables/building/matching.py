"""Recognising rows in a new version of the source, so that they keep their keys, and with them sides and decisions."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from registry.core.arrays import from_numpy, missing
from registry.core.identity import hash_rows, hash_text, observation_ids
from registry.core.roles import HeaderIndex, Roles
from registry.core.table import KEY, Side, headers
from registry.experiments.models import Experiment
from registry.seal import sides
from registry.seal.columns import Marks
from registry.seal.files import shelf
from registry.tables.layout import Layout


@dataclass(frozen=True)
class Inheritance:
    keys: np.ndarray
    retired: str
    #: What changed, in counts. Cells are compared only where the seal lets them be seen.
    changes: dict[str, Any]


def inherit(experiment: Experiment, old: pa.Table, before: Layout, new: pa.Table, roles: Roles) -> Inheritance:
    index, marks = HeaderIndex(headers(new)), Marks.of(experiment)
    shared = {name: found for name in headers(old) if (found := index.find(name))}
    old_keys = old[KEY].to_numpy()
    known, known_keys = _fingerprints(old, before.roles, list(shared)), old_keys
    if before.retired:
        retired = shelf.read_table(before.retired)
        known, known_keys = np.append(known, retired["print"].to_numpy()), np.append(old_keys, retired[KEY].to_numpy())
    at = _find(_fingerprints(new, roles, list(shared.values())), known)
    _match_the_rest(at, old, new, {was: now for was, now in shared.items() if not marks.is_label(was)}, before.roles)
    keys = np.where(at >= 0, known_keys[at], before.next_key + np.cumsum(at < 0) - 1)
    gone = ~np.isin(known_keys, keys)
    side = sides.resolve(sides.snapshot(experiment), old_keys).side
    kept = np.flatnonzero((at >= 0) & (at < old.num_rows))
    changes = {
        "rows_added": new.num_rows - len(kept),
        "rows_removed": old.num_rows - len(kept),
        "test_rows_removed": int((gone[: old.num_rows] & (side == Side.TEST)).sum()),
        "columns_added": [name for name in headers(new) if name not in shared.values()],
        "columns_removed": [name for name in headers(old) if name not in shared],
        "cells_changed": _cells_changed(marks, old, new, shared, (at[kept], kept), side),
    }
    left = pa.table({KEY: from_numpy(known_keys[gone]), "print": from_numpy(known[gone])})
    return Inheritance(keys, shelf.keep_table(left) if gone.any() else "", changes)


def _fingerprints(table: pa.Table, roles: Roles, columns: list[str]) -> np.ndarray:
    """A row is known by its ID; or, where that is blank, repeated or not given, by its cells in these columns."""
    by_cells = replace(roles, id=())
    if not roles.id:
        return hash_text(observation_ids(table.select(columns), by_cells))
    ids = observation_ids(table, roles)
    prints = hash_text(ids)
    if (unclear := missing(ids) | ~_is_single(prints)).any():
        prints[unclear] = hash_text(observation_ids(table.select(columns).filter(from_numpy(unclear)), by_cells))
    return prints


def _match_the_rest(at: np.ndarray, old: pa.Table, new: pa.Table, shared: dict[str, str], roles: Roles) -> None:
    """Fill in `at` for rows whose fingerprint changed, as when a label or a blank or repeated ID was repaired.

    `shared` holds no label, or which rows were recognised would confirm a guess at one.
    """
    if (at >= 0).all() or np.isin(np.arange(old.num_rows), at).all():
        return
    tries = [(list(shared), np.ones(old.num_rows, bool))]
    if roles.id and shared.keys() >= set(roles.id):
        ids = observation_ids(old, roles)
        unclear = missing(ids) | ~_is_single(hash_text(ids))
        tries += [([name for name in shared if name not in roles.id], unclear), (list(roles.id), ~missing(ids))]
    for columns, eligible in tries:
        ours, theirs = np.setdiff1d(np.flatnonzero(eligible), at), np.flatnonzero(at < 0)
        was = hash_rows(old.take(from_numpy(ours)), columns)
        now = hash_rows(new.take(from_numpy(theirs)), [shared[name] for name in columns])
        ours, was = ours[single := _is_single(was)], was[single]
        if columns and len(ours):
            found = _find(now, was)
            sure = (found >= 0) & _is_single(now)
            at[theirs[sure]] = ours[found[sure]]


def _is_single(prints: np.ndarray) -> np.ndarray:
    _, which, counts = np.unique(prints, return_inverse=True, return_counts=True)
    return counts[which] == 1


def _find(wanted: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Each wanted value's first position among the known, or -1."""
    order = np.argsort(known, kind="stable")
    at = order[np.searchsorted(known, wanted, sorter=order).clip(max=len(known) - 1)]
    return np.where(known[at] == wanted, at, -1)


def _cells_changed(
    marks: Marks,
    old: pa.Table,
    new: pa.Table,
    shared: dict[str, str],
    pairs: tuple[np.ndarray, np.ndarray],
    side: np.ndarray,
) -> dict[str, int]:
    old_rows, new_rows = pairs
    unsealed = side[old_rows] == Side.DEVELOPMENT
    counts = {}
    for was, name in shared.items():
        differs = hash_rows(old, [was])[old_rows] != hash_rows(new, [name])[new_rows]
        counts[name] = int((differs if marks.is_open(was) else differs & unsealed).sum())
    return {name: count for name, count in counts.items() if count}
