"""Bringing columns of one table into another, without ever adding, dropping or reordering a row."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any, Self

import numpy as np
import pyarrow as pa

from registry.core.arrays import codes, from_numpy, numbers
from registry.core.errors import InputError
from registry.core.identity import joined_text
from registry.core.roles import HeaderIndex
from registry.core.table import Kind, has, headers, kind_of, unreadable_name

NO_MATCH = -1
_NAMED_KEYS = 10


class Relationship(StrEnum):
    ONE_TO_ONE = "one-to-one"
    MANY_TO_ONE = "many-to-one"
    #: The latest record at or before the row's decision time.
    AS_OF = "as-of"


@dataclass(frozen=True, kw_only=True)
class JoinSpec:
    left_keys: tuple[str, ...]
    right_keys: tuple[str, ...]
    relationship: Relationship
    #: The right table's columns to bring. Empty means all but its keys.
    columns: tuple[str, ...] = ()
    #: When each record of the right table became known; for an as-of join.
    right_time: str | None = None
    #: Added to the name of a brought column that the left table already has.
    suffix: str = "_right"

    def __post_init__(self) -> None:
        if not self.left_keys or len(self.left_keys) != len(self.right_keys):
            raise InputError(
                "A join needs at least one key, and as many on the left as on the right.", setting="right_keys"
            )
        if self.relationship not in list(Relationship):
            raise InputError(f"The relationship is one of {', '.join(Relationship)}.", setting="relationship")
        if self.relationship == Relationship.AS_OF and not self.right_time:
            raise InputError("An as-of join needs the column that dates each joined record.", setting="right_time")
        if not self.suffix:
            raise InputError("A join needs a suffix for columns whose names clash.", setting="suffix")

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        lists: dict[str, Any] = {name: tuple(stored.get(name) or ()) for name in ("left_keys", "right_keys", "columns")}
        return cls(**{**stored, **lists})

    def as_json(self) -> dict[str, Any]:
        return {
            name: list(value) if isinstance(value, tuple) else value for name, value in asdict(self).items() if value
        }


@dataclass(frozen=True, kw_only=True)
class JoinReport:
    rows: int
    matched_rows: int
    #: Left rows that found no record, those with a null key among them.
    unmatched_rows: int
    #: Left rows whose key has several records, which a plain join would have repeated.
    multiplied_rows: int
    left_null_keys: int
    right_null_keys: int
    right_rows: int
    #: Records of the right table that no row took.
    unused_right_rows: int

    def as_json(self) -> dict[str, int]:
        return asdict(self)


@dataclass(frozen=True)
class Joined:
    table: pa.Table
    report: JoinReport
    #: For each left row, the position of the right row that it took, or `NO_MATCH`.
    right_rows: np.ndarray
    #: The name in `table` of each column brought from the right.
    columns: dict[str, str]


@dataclass(frozen=True)
class _Keys:
    """Both tables' keys as positions among shared levels, -1 where any part is blank."""

    left: np.ndarray
    right: np.ndarray
    levels: pa.Array

    def counts(self, side: np.ndarray) -> np.ndarray:
        """Rows by key, with a last entry of zero for the null key to index."""
        return np.bincount(side[side >= 0], minlength=len(self.levels) + 1)


def join(left: pa.Table, right: pa.Table, spec: JoinSpec, *, decision_time: str | None = None) -> Joined:
    """The left table with columns from the right. Errors quote keys, and no other cell."""
    keys = _shared_keys(left, right, spec)
    right_keys = _require(right, spec.right_keys, "right_keys")
    wanted = _require(right, spec.columns, "columns") or [name for name in headers(right) if name not in right_keys]
    if spec.relationship == Relationship.AS_OF:
        taken = _latest_records(keys, *_times(left, right, spec, decision_time))
    else:
        taken = _only_records(keys, spec.relationship)
    names = _free_names(wanted, headers(left), spec.suffix)
    rows = from_numpy(taken, taken == NO_MATCH)
    for name, new_name in names.items():
        left = left.append_column(new_name, right[name].take(rows))
        if has(right, unreadable_name(name)):
            unreadable = right[unreadable_name(name)].take(rows)
            if unreadable.null_count < len(unreadable):
                left = left.append_column(unreadable_name(new_name), unreadable)
    return Joined(left, _report(keys, taken), taken, names)


def _require(table: pa.Table, names: Sequence[str], setting: str) -> list[str]:
    index = HeaderIndex(headers(table))
    return [index.require(name, setting) for name in names]


def _shared_keys(left: pa.Table, right: pa.Table, spec: JoinSpec) -> _Keys:
    left_names = _require(left, spec.left_keys, "left_keys")
    right_names = _require(right, spec.right_keys, "right_keys")
    positions, levels = codes(pa.chunked_array([joined_text(left, left_names), joined_text(right, right_names)]))
    return _Keys(positions[: left.num_rows], positions[left.num_rows :], levels)


def _only_records(keys: _Keys, relationship: Relationship) -> np.ndarray:
    on_left, on_right = keys.counts(keys.left), keys.counts(keys.right)
    declared = f"The join was declared {relationship.replace('-', ' ')}, but"
    if (repeated := (on_right > 1) & (on_left > 0)).any():
        raise _refusal(
            f"{declared} the joined table has several records for {repeated.sum():,} of the keys, which would multiply "
            f"{on_left[repeated].sum():,} rows into {(on_left * on_right)[repeated].sum():,}. "
            "Add a key, or take the latest record with an as-of join.",
            keys.levels,
            on_right * repeated,
        )
    if relationship == Relationship.ONE_TO_ONE and (repeated := (on_left > 1) & (on_right > 0)).any():
        message = (
            f"{declared} the main table repeats {repeated.sum():,} of the keys. Add a key, or declare many to one."
        )
        raise _refusal(message, keys.levels, on_left * repeated)
    record_of = np.full(len(on_right), NO_MATCH)
    record_of[keys.right] = np.arange(len(keys.right))
    record_of[-1] = NO_MATCH
    return record_of[keys.left]


def _times(left: pa.Table, right: pa.Table, spec: JoinSpec, decision_time: str | None) -> tuple[np.ndarray, np.ndarray]:
    if not decision_time:
        raise InputError("An as-of join needs each row's decision time. Give a column the role “date”.", setting="date")
    decided = HeaderIndex(headers(left)).require(decision_time, "date")
    known = HeaderIndex(headers(right)).require(str(spec.right_time), "right_time")
    if {kind_of(left, decided), kind_of(right, known)} not in ({Kind.TIME}, {Kind.NUMBER}):
        raise InputError(f"“{decided}” and “{known}” must both hold times, or both numbers.", setting="right_time")
    return numbers(left[decided]), numbers(right[known])


def _latest_records(keys: _Keys, decided: np.ndarray, known: np.ndarray) -> np.ndarray:
    usable = np.flatnonzero((keys.right >= 0) & ~np.isnan(known))
    if not len(usable):
        return np.full(len(keys.left), NO_MATCH)
    # Key and time as one sortable integer, so that one binary search serves every key.
    moments, ranks = np.unique(known[usable], return_inverse=True)
    places = keys.right[usable].astype(np.int64) * len(moments) + ranks
    order = np.argsort(places, kind="stable")
    places, records = places[order], usable[order]
    sought = keys.left.astype(np.int64) * len(moments) + np.searchsorted(moments, decided, side="right") - 1
    found = np.searchsorted(places, sought, side="right") - 1
    matched = (found >= 0) & (keys.right[records[found]] == keys.left) & ~np.isnan(decided)
    _refuse_ties(keys, records, places, np.isin(places, places[found[matched]]))
    return np.where(matched, records[found], NO_MATCH)


def _refuse_ties(keys: _Keys, records: np.ndarray, places: np.ndarray, chosen: np.ndarray) -> None:
    """Two records of one moment have no latest, and their order in the file must not pick one."""
    tied = chosen[1:] & (places[1:] == places[:-1])
    if tied.any():
        in_tie = np.append(tied, False) | np.append(False, tied)
        raise _refusal(
            "Some rows have no single latest record, because several records share their key and time. "
            "Add a key, make the times more exact, or remove the repeats.",
            keys.levels,
            keys.counts(keys.right[records[in_tie]]),
        )


def _refusal(message: str, levels: pa.Array, counts: np.ndarray) -> InputError:
    """An error that lists the keys with the highest counts."""
    faulty = np.flatnonzero(counts)
    listed = pa.table({"count": from_numpy(counts[faulty]), "key": levels.take(from_numpy(faulty))})
    worst = listed.sort_by([("count", "descending"), ("key", "ascending")]).slice(0, _NAMED_KEYS).to_pylist()
    problems = [f"“{entry['key']}” occurs {entry['count']:,} times" for entry in worst]
    if len(faulty) > _NAMED_KEYS:
        problems.append(f"and {len(faulty) - _NAMED_KEYS:,} more")
    return InputError(message, setting="relationship", problems=problems)


def _free_names(wanted: Sequence[str], existing: Sequence[str], suffix: str) -> dict[str, str]:
    clashing, taken = set(existing), {*existing, *wanted}
    names = {}
    for name in wanted:
        names[name] = name
        while name in clashing and names[name] in taken:
            names[name] += suffix
        taken.add(names[name])
    return names


def _report(keys: _Keys, taken: np.ndarray) -> JoinReport:
    matched = taken[taken != NO_MATCH]
    return JoinReport(
        rows=len(taken),
        matched_rows=len(matched),
        unmatched_rows=len(taken) - len(matched),
        multiplied_rows=int((keys.counts(keys.right)[keys.left] > 1).sum()),
        left_null_keys=int((keys.left < 0).sum()),
        right_null_keys=int((keys.right < 0).sum()),
        right_rows=len(keys.right),
        unused_right_rows=int((np.bincount(matched, minlength=len(keys.right)) == 0).sum()),
    )
