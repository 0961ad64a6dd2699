"""Every step of an experiment, how it stands, and which comes next."""

from dataclasses import dataclass, replace

from registry.experiments.models import Experiment
from registry.experiments.steps import Move, Step
from registry.plans.gate import EARLIER_STEPS
from registry.plans.steps import plan_step
from registry.release.steps import release_step
from registry.runs.steps import runs_step

_PREPARE, _COMMIT = "Prepare", "Commit"
_PHASES = {_PREPARE: EARLIER_STEPS, _COMMIT: (plan_step,), "Model and test": (runs_step, release_step)}
_TONES = {"Done": "good", "In review": "warning", "Working": "busy", "In progress": "busy"}


@dataclass(frozen=True)
class Task:
    phase: str
    step: Step

    @property
    def move(self) -> Move | None:
        """Whose move it is. Work in hand comes first, since it may change what else is asked."""
        moves = {blocker.move for blocker in self.step.blockers if not self.step.needs}
        return next((move for move in (Move.FOLDLOCK, Move.ANALYST, Move.REVIEWER) if move in moves), None)

    @property
    def state(self) -> str:
        if self.step.needs:
            return "Cannot start yet"
        if self.move is None:
            return "Done" if self.step.summary else "Skipped"
        waiting = {Move.REVIEWER: "In review", Move.FOLDLOCK: "Working"}
        return waiting.get(self.move, "In progress" if self.step.summary else "To do")

    @property
    def tone(self) -> str:
        return _TONES.get(self.state, "")

    @property
    def url(self) -> str:
        """Where the next thing can be done."""
        blockers = sorted(self.step.blockers, key=lambda blocker: not blocker.is_returned)
        return next((blocker.url for blocker in blockers if blocker.move == self.move), self.step.url)


def tasks_of(experiment: Experiment) -> list[Task]:
    *before, runs, release = (Task(phase, step(experiment)) for phase, steps in _PHASES.items() for step in steps)
    # Runs are advice, and it is too late for that once the release is under way.
    if runs.move == Move.ANALYST and (release.step.summary or release.move == Move.REVIEWER):
        runs = replace(runs, step=replace(runs.step, blockers=[]))
    return [*before, runs, release]


def next_task(tasks: list[Task], may: dict[str, bool]) -> Task | None:
    """The first that is under way. One that a colleague has handed to this person comes before it."""
    pending = [task for task in tasks if task.move]
    # A frozen plan pins what was prepared, so later drafts do not hold up the runs or the release.
    if all(task.state == "Done" for task in tasks if task.phase == _COMMIT):
        pending = [task for task in pending if task.phase != _PREPARE]
    theirs = [task for task in pending if task.move == Move.REVIEWER and may["review"] and not may["write"]]
    returned = [task for task in pending if may["write"] and any(it.is_returned for it in task.step.blockers)]
    return next(iter(theirs + returned + pending), None)
