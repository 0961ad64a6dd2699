"""The target must be what its contract says."""

import numpy as np

from audit.checks.check import Fault, Faults, NeedsError, Severity, check
from audit.checks.frame import Column
from audit.checks.problems import as_one_fault
from audit.checks.subject import Subject
from audit.checks.wording import MOST_EXAMPLES, clipped, named
from registry.core.arrays import as_text, numbers
from registry.core.claims import Task
from registry.core.derivation import DURATION, Derivation, derive, durations
from registry.core.errors import InputError
from registry.core.reading.booleans import TRUTH
from registry.core.roles import HeaderIndex, loosely
from registry.core.scoring.target import Target


@check(
    "target-mismatch",
    Severity.ERROR,
    title="The target disagrees with its contract",
    sees="A target that is not of its declared type, or lacks its declared positive class; rows whose target is not "
    "what the declared derivation gives, beyond rounding; rows with a target although the outcome is unknown; and "
    "durations that end before they start.",
    harm="The model is taught, and scored on, something other than what was registered. An unfinished case "
    "that counts as a zero is the usual way.",
    repair="Mend the target contract, derive the target in Foldlock, correct the cells, or exclude the rows.",
    false_alarm="The derivation states the wrong unit, or the wrong side for a tie.",
    remedies=("correct", "exclude", "contract"),
)
def target_mismatch(subject: Subject) -> Faults:
    task, derivation = subject.design.task, subject.design.derivation
    if not (task or derivation):
        raise NeedsError("a declared type or derivation of the target")
    if task:
        yield from _against_type(subject, task)
    if derivation:
        yield from _against_derivation(subject, derivation)


def _against_type(subject: Subject, task: Task) -> Faults:
    """Asks what every model and score will ask, so that a plan is never frozen on a target that they refuse."""
    name, count = subject.roles.target, len(subject.unsealed)
    labels = subject.visible_table([name])[name]
    try:
        Target.of(labels, task, positive=subject.design.positive_class)
    except InputError as error:
        seen = as_text(labels.drop_null().unique()).sort()[:MOST_EXAMPLES].to_pylist()
        message = f"The contract does not fit {named([name])}. {error.message}"
        yield Fault(message=message, columns=[name], count=count, examples=[clipped(value) for value in seen])


def _against_derivation(subject: Subject, derivation: Derivation) -> Faults:
    rows, target = subject.unsealed, subject.unsealed[subject.roles.target]
    sources = [name for name in map(HeaderIndex(list(rows.names)).find, derivation.columns) if name]
    table = subject.visible_table([target.name, *sources])
    try:
        derived = numbers(derive(table, derivation))
    except InputError as error:
        yield Fault(
            message=f"The derivation does not fit the table. {error.message}", columns=[target.name], count=len(rows)
        )
        return
    stated, slack = _as_numbers(target, derivation.kind == DURATION, subject.design.positive_class)
    problems = {"differs from its derivation": rows.positions[~target.missing & ~(np.abs(stated - derived) <= slack)]}
    if derivation.measures_duration:
        problems["rests on a negative duration"] = rows.positions[durations(table, derivation) < 0]
    yield from as_one_fault([target.name, *sources], problems)


def _as_numbers(target: Column, duration: bool, positive: str | None) -> tuple[np.ndarray, float]:
    """The target on the derivation's scale, and how far rounding may have moved it."""
    if target.labels is None:
        step = target.summary.step if duration and target.summary else 0
        return target.values, step / 2 + 1e-9
    words = [loosely(label) for label in target.labels.to_pylist()]
    truths = [TRUTH.get(word, word == loosely(positive) if positive else np.nan) for word in words]
    return np.array([*truths, np.nan], dtype=float)[target.values], 0
