"""Which side each row is on, and the rule that nothing exposed is ever sealed again."""

from dataclasses import dataclass
from typing import TypedDict

import numpy as np
import pyarrow as pa

from registry.core.arrays import flags, from_numpy
from registry.core.identity import hash_text
from registry.core.table import ID, KEY, Side
from registry.experiments.models import Experiment
from registry.experiments.refusals import Locked
from registry.seal.files import shelf
from registry.seal.models import State


class Snapshot(TypedDict):
    """All that decides the sides at one moment: each placement's file and round, and the rounds that are spent."""

    placements: list[list[str | int]]
    spent: list[int]


@dataclass(frozen=True)
class Sides:
    side: np.ndarray
    #: For a row that is or was in a final test, that test's round; else 0.
    round: np.ndarray
    #: Left on neither side by a reservation's buffer or gap.
    dropped: np.ndarray


@dataclass(frozen=True)
class Draft:
    """A placement whose file is written, waiting for the transaction that records it."""

    file: str
    development: int
    test: int
    dropped: int
    based_on: Snapshot


def snapshot(experiment: Experiment) -> Snapshot:
    return Snapshot(
        placements=[list(row) for row in experiment.placements.values_list("file", "round__number")],
        spent=list(experiment.rounds.filter(state=State.SPENT).values_list("number", flat=True)),
    )


def resolve(state: Snapshot, keys: np.ndarray) -> Sides:
    size = int(keys.max(initial=0)) + 1
    side, round_of, dropped = np.zeros(size, np.int8), np.zeros(size, np.int16), np.zeros(size, bool)
    for placed, number in _placements(state):
        known = placed.filter(from_numpy(placed["key"].to_numpy() < size))
        at, given = known["key"].to_numpy(), known["side"].to_numpy()
        side[at] = _after_spending(given, number, state)
        round_of[at] = np.where(given == Side.TEST, number, 0)
        dropped[at] = given == Side.UNASSIGNED
    return Sides(side[keys], round_of[keys], dropped[keys])


def exposed(experiment: Experiment, table: pa.Table) -> np.ndarray:
    """The rows whose ID has been development data or in an earlier test, and so cannot enter a final test."""
    return _Holdings(snapshot(experiment), table).barred_from_test(_round_being_filled(experiment))


def draft(experiment: Experiment, table: pa.Table, wanted: np.ndarray, dropped: np.ndarray | None = None) -> Draft:
    """Prepare to give the unassigned rows of the whole `table` the sides that are `wanted`.

    A row that has a side keeps it. Copies of one ID stay together: if any is wanted in the test, all go there.
    """
    state = snapshot(experiment)
    held = _Holdings(state, table)
    wanted = np.where(held.unassigned, wanted, Side.UNASSIGNED).astype(np.int8)
    wanted[(wanted == Side.DEVELOPMENT) & held.shares_id(held.ids[wanted == Side.TEST])] = Side.TEST
    _refuse(
        (wanted == Side.TEST) & held.barred_from_test(_round_being_filled(experiment)),
        "have an ID that was development data or in an earlier test. Exposure is permanent: a test needs new rows.",
    )
    _refuse(
        (wanted == Side.DEVELOPMENT) & held.shares_id(held.test_ids()),
        "have the ID of a sealed test row, so they cannot become development data. Exclude them as duplicates.",
    )
    between = held.unassigned & (wanted == Side.UNASSIGNED) & (False if dropped is None else dropped)
    at = (wanted != Side.UNASSIGNED) | between
    columns = {"key": held.keys[at], "side": wanted[at], "id": held.ids[at]}
    file = shelf.keep_table(pa.table({name: from_numpy(values) for name, values in columns.items()}))
    counts = np.bincount(wanted, minlength=len(Side))
    return Draft(file, int(counts[Side.DEVELOPMENT]), int(counts[Side.TEST]), int(between.sum()), state)


class _Holdings:
    """The IDs on each side: those that rows had when they were placed, and those that they have now."""

    def __init__(self, state: Snapshot, table: pa.Table) -> None:
        self.keys = table[KEY].to_numpy()
        self.named = flags(table[ID].is_valid())
        self.ids = np.where(self.named, hash_text(table[ID]), np.uint64(0))
        now = resolve(state, self.keys)
        self.unassigned = now.side == Side.UNASSIGNED
        self._record = [(self.ids, now.side, now.round)]
        for placed, number in _placements(state):
            side = _after_spending(placed["side"].to_numpy(), number, state)
            self._record.append((placed["id"].to_numpy(), side, np.full(len(side), number)))

    def shares_id(self, ids: np.ndarray) -> np.ndarray:
        return self.named & np.isin(self.ids, ids) if len(ids) else np.zeros(len(self.ids), bool)

    def test_ids(self) -> np.ndarray:
        return np.concatenate([ids[side == Side.TEST] for ids, side, _ in self._record])

    def barred_from_test(self, number: int) -> np.ndarray:
        seen = [
            ids[(side == Side.DEVELOPMENT) | (side == Side.TEST) & (of != number)] for ids, side, of in self._record
        ]
        return self.shares_id(np.concatenate(seen))


def _placements(state: Snapshot) -> list[tuple[pa.Table, int]]:
    return [(shelf.read_table(str(file)), int(number)) for file, number in state["placements"]]


def _after_spending(side: np.ndarray, number: int, state: Snapshot) -> np.ndarray:
    return np.where(side == Side.TEST, Side.DEVELOPMENT, side) if number in state["spent"] else side


def _round_being_filled(experiment: Experiment) -> int:
    last = experiment.rounds.last()
    return last.number + last.is_over if last else 1


def _refuse(rows: np.ndarray, because: str) -> None:
    if count := int(rows.sum()):
        raise Locked(f"{count:,} of these rows {because}")
