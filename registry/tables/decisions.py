"""Proposing a decision on the modelling table, and recording it once it is approved."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from registry.core.arrays import codes, flags, from_numpy
from registry.core.cells import parse_cell
from registry.core.errors import InputError
from registry.core.phrases import counted
from registry.core.table import EXCLUDED, ID, KEY, SIDE, Kind, Side, with_column
from registry.experiments.acting import Event
from registry.experiments.models import Experiment, User
from registry.experiments.permissions import May, authorise
from registry.experiments.refreshing import queue_refresh
from registry.experiments.refusals import enforce
from registry.reviews import actions as reviews
from registry.reviews.models import Proposal, Review
from registry.seal import rounds, rows, sides
from registry.tables import counting, deciding, selections, versions
from registry.tables.models import Action, Decision, TableVersion

KIND = "decision"
DECIDED = Event("decision.made", "put decision {number} into effect: {action}, rows: {rows}")

#: What each action needs besides its evidence. A correction to blank is allowed, so `value` is never needed.
FIELDS: dict[str, tuple[str, ...]] = {
    Action.EXCLUDE: ("reason",),
    Action.REINSTATE: (),
    Action.CORRECT: ("column", "value"),
    Action.RECODE: ("column", "old", "value"),
    Action.RENUMBER: (),
    Action.ASSIGN: ("side",),
}
SIDES = {"development": Side.DEVELOPMENT, "test": Side.TEST}
#: The ways to settle repeated IDs.
SETTLEMENTS = {
    "keep-one": "Accidental copies: keep the first of each, and exclude the rest",
    "new-ids": "Repeat visits: keep them all, and give the later ones new IDs",
    "exclude-all": "Conflicting records: exclude them all",
}


@dataclass(frozen=True)
class Picked:
    """Rows named in any of three ways: by key, by ID, or by the token of a finding's selection."""

    keys: Sequence[int] = ()
    ids: Sequence[str] = ()
    selection: str = ""

    def positions_in(self, table: pa.Table) -> np.ndarray:
        keys = [np.array(self.keys, np.int64)]
        keys += [selections.with_ids(table, list(self.ids))] if self.ids else []
        keys += [selections.from_token(self.selection)] if self.selection else []
        wanted = np.unique(np.concatenate(keys))
        found = selections.Positions(table).of(wanted)
        if len(found) < len(wanted):
            raise InputError("Some of these rows are not in the table any more. Start again from the latest audit.")
        return np.sort(found)


def propose(
    *,
    actor: User,
    experiment: Experiment,
    action: str,
    picked: Picked,
    evidence: str,
    revising: tuple[Proposal, str] | None = None,
    **given: str,
) -> Proposal:
    """Submit a decision, or with `revising` replace the open proposal whose checksum it gives."""
    authorise(actor, experiment, May.WRITE)
    version = versions.require_table(experiment)
    table = _open_table(version)
    decision = Decision(action=action, evidence=evidence, **{name: given.get(name, "") for name in FIELDS[action]})
    positions = np.zeros(0, np.int64) if action == Action.RECODE else picked.positions_in(table)
    _check(decision, version, table, positions)
    if action != Action.RECODE:
        decision.rows = selections.keep(table[KEY].to_numpy()[positions])
    proposed: dict[str, Any] = {
        "title": title_of(decision),
        "content": {name: getattr(decision, name) for name in _CONTENT},
        "details": {
            "version": version.number,
            "effect": counting.effect(table, _after(table, decision, positions), version.roles),
        },
    }
    if revising:
        return reviews.revise(actor=actor, proposal=revising[0], based_on=revising[1], **proposed)
    return reviews.submit(actor=actor, experiment=experiment, kind=KIND, **proposed)


def settle_duplicates(*, actor: User, experiment: Experiment, picked: Picked, way: str, evidence: str) -> Proposal:
    authorise(actor, experiment, May.WRITE)
    table = _open_table(versions.require_table(experiment))
    named = table.take(from_numpy(picked.positions_in(table)))
    ids, _ = codes(named[ID])
    repeated = (ids >= 0) & (np.bincount(ids + 1)[ids + 1] > 1)
    if not repeated.any():
        raise InputError("Choose at least two rows that share an ID.")
    if way != "exclude-all":
        repeated[np.unique(ids, return_index=True)[1]] = False
    return propose(
        actor=actor,
        experiment=experiment,
        action=Action.RENUMBER if way == "new-ids" else Action.EXCLUDE,
        picked=Picked(keys=named[KEY].to_numpy()[repeated]),
        evidence=evidence,
        reason="duplicate_record",
    )


def record(review: Review, content: dict[str, Any]) -> Decision:
    """Put a reviewed decision into effect. The caller holds the lock."""
    experiment = review.proposal.experiment
    decision = experiment.decisions.create(number=experiment.decisions.count() + 1, review=review, **content)
    if decision.action in (Action.CORRECT, Action.RECODE):
        # The table may have changed since this was proposed, and a value that no longer fits would stop every build.
        _check_value(decision, versions.require_table(experiment))
    if decision.action == Action.ASSIGN:
        table = _open_table(versions.require_table(experiment))
        positions = selections.Positions(table).of(selections.keys_of(decision.rows))
        rounds.place(actor=review.reviewer, experiment=experiment, draft=_draft(experiment, table, positions, decision))
    facts = {"action": decision.action, "rows": decision.rows.get("count", "all"), "checksum": review.checksum}
    DECIDED.record(experiment, review.reviewer, number=decision.number, **facts)
    queue_refresh(experiment, review.reviewer)
    return decision


def title_of(decision: Decision) -> str:
    some_rows = counted(decision.rows.get("count", 0))
    return {
        Action.EXCLUDE: f"Exclude {some_rows} as {decision.reason}",
        Action.REINSTATE: f"Reinstate {some_rows}",
        Action.CORRECT: f"Correct {decision.column} in {some_rows}",
        Action.RECODE: f"Recode a value of {decision.column}",
        Action.RENUMBER: f"Give new IDs to {some_rows}",
        Action.ASSIGN: f"Assign {some_rows} to {'the final test' if decision.side == 'test' else 'development'}",
    }[Action(decision.action)]


_CONTENT = ("action", "rows", "column", "old", "value", "reason", "side", "evidence")


def _open_table(version: TableVersion) -> pa.Table:
    return rows.open_cells(version.experiment, version.file, version.roles.columns("site", "date"))


def _check(decision: Decision, version: TableVersion, table: pa.Table, positions: np.ndarray) -> None:
    action = decision.action
    if action != Action.RECODE and not len(positions):
        raise InputError("Choose at least one row.", setting="ids")
    if action == Action.EXCLUDE and decision.reason not in version.experiment.reasons:
        raise InputError(f"The reason is one of: {', '.join(version.experiment.reasons)}.", setting="reason")
    if action == Action.REINSTATE and not flags(table[EXCLUDED])[positions].all():
        raise InputError("Only excluded rows can be reinstated.", setting="ids")
    if action in (Action.CORRECT, Action.RECODE):
        _check_value(decision, version)
    if action == Action.RENUMBER:
        if not (names := [name for name in version.roles.id if version.types[name] == Kind.TEXT]):
            raise InputError("These IDs are generated or are dates, so they cannot take a suffix.")
        decision.column = names[-1]
    if action == Action.ASSIGN:
        _draft(version.experiment, table, positions, decision)


def _check_value(decision: Decision, version: TableVersion) -> None:
    if decision.column not in version.types:
        raise InputError(f"The table has no column “{decision.column}”.", setting="column")
    try:
        parse_cell(decision.value, Kind(version.types[decision.column]))
    except InputError as error:
        raise InputError(error.message, setting="value") from error


def _draft(experiment: Experiment, table: pa.Table, positions: np.ndarray, decision: Decision) -> sides.Draft:
    if decision.side not in SIDES:
        raise InputError("The side is development or test.", setting="side")
    wanted = np.zeros(table.num_rows, np.int8)
    wanted[positions] = SIDES[decision.side]
    draft = sides.draft(experiment, table, wanted)
    if draft.development + draft.test < len(positions):
        raise InputError("Only unassigned rows can be assigned: a row's side never changes.", setting="ids")
    enforce(rounds.why_not_place(experiment, draft))
    return draft


def _after(table: pa.Table, decision: Decision, positions: np.ndarray) -> pa.Table:
    """The open columns as the decision would leave them."""
    if decision.action == Action.ASSIGN:
        side = table[SIDE].to_numpy().copy()
        side[positions] = SIDES[decision.side]
        return with_column(table, SIDE, from_numpy(side))
    table = deciding.correct(table, [decision], sealed=np.zeros(table.num_rows, bool), blind=())
    return deciding.exclude(table, deciding.exclusions_in([decision]))
