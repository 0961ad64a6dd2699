"""The final test's life: reserved, opened, scored, spent. Callers hold the experiment's lock, and have authorised."""

from typing import Any

from registry.experiments.acting import Event
from registry.experiments.models import Experiment, User
from registry.experiments.refreshing import queue_refresh
from registry.experiments.refusals import Blocked, Locked, Refused, enforce
from registry.seal import sides
from registry.seal.models import Round, State

#: Where each state can go next. States only advance.
NEXT: dict[str, set[str]] = {
    State.UNRESERVED: {State.SEALED},
    State.SEALED: {State.OPENED, State.SCORED, State.SPENT},
    State.OPENED: {State.SCORED, State.SPENT},
    State.SCORED: {State.SPENT},
    State.SPENT: set(),
}

ADVANCED = Event("final-test.advanced", "moved the final test of round {round} to “{state}”")
PROMISED = Event("final-test.promised", "declared that the final test of round {round} will be collected later")
PLACED = Event("rows.placed", "placed {development} rows in development and {test} in the final test")


def current_round(experiment: Experiment) -> Round:
    """The latest round; before any reservation, a first one that is not yet saved."""
    return experiment.rounds.last() or Round(experiment=experiment)


def why_not_reserve(experiment: Experiment) -> Refused | None:
    if (current := current_round(experiment)).state in (State.SEALED, State.OPENED):
        return Locked(
            f"The final test of round {current.number} is reserved, and its rows cannot be drawn again. "
            "A new round can begin, on new rows, once this one has been scored or spent."
        )
    return None


def reserve(*, actor: User, experiment: Experiment, draft: sides.Draft, design: dict[str, Any]) -> Round:
    """Seal the draft's test rows as the promised test or a new round. A draft with none promises the test for later."""
    enforce(why_not_reserve(experiment))
    current = current_round(experiment)
    round = Round(experiment=experiment, number=current.number + 1) if current.is_over else current
    round.design, round.promised = design, round.promised or not draft.test
    round.save()
    _record_placement(actor, round, draft, design=design.get("strategy", ""), stratified=bool(design.get("stratified")))
    if draft.test:
        advance(actor=actor, round=round, to=State.SEALED)
    else:
        PROMISED.record(experiment, actor, round=round.number)
    return round


def why_not_place(experiment: Experiment, draft: sides.Draft) -> Refused | None:
    if draft.test and (state := current_round(experiment).state) != State.SEALED:
        return Locked(
            f"Rows can join a final test only while it is sealed, and this one is {state}. Reserve one instead."
        )
    return None


def place(*, actor: User, experiment: Experiment, draft: sides.Draft) -> None:
    """Add unassigned rows to development, or to a test that is still sealed."""
    enforce(why_not_place(experiment, draft))
    round = current_round(experiment)
    round.save()
    _record_placement(actor, round, draft)


def advance(*, actor: User | None, round: Round, to: str) -> None:
    round.refresh_from_db(fields=["state"])
    if to not in NEXT[round.state]:
        raise Locked(f"The final test of round {round.number} is {round.state}, and cannot become {to}.")
    round.state = to
    round.save(update_fields=["state"])
    ADVANCED.record(round.experiment, actor, round=round.number, state=str(to))
    if to == State.SPENT:
        queue_refresh(round.experiment, actor)


def _record_placement(actor: User, round: Round, draft: sides.Draft, **facts: Any) -> None:
    if draft.based_on != sides.snapshot(round.experiment):
        raise Blocked("Other rows were placed while this was being prepared. Try again.")
    counts: dict[str, Any] = {"development": draft.development, "test": draft.test, "dropped": draft.dropped}
    round.placements.create(experiment=round.experiment, file=draft.file, **counts)
    PLACED.record(round.experiment, actor, round=round.number, file=draft.file, **counts, **facts)
    queue_refresh(round.experiment, actor)
