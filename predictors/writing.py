"""The one path by which entries are stored, so that every route obeys the same rules. Callers hold the lock."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from predictors import eligibility
from predictors.models import Entry, FeatureSet, Predictor
from predictors.register import Register, audit_inputs
from predictors.validation import batch_faults, takes_new_column, tidied
from predictors.vocabulary import MOST_PREDICTORS, Status
from registry.core.errors import InputError
from registry.core.hashing import checksum
from registry.experiments.acting import Event, acting
from registry.experiments.models import Experiment, User
from registry.experiments.permissions import May
from registry.experiments.refreshing import queue_refresh
from registry.seal.columns import mark_labels

ENTRY_SAVED = Event("predictor.saved", "saved version {version} of the predictor “{name}”")
ENTRIES_SAVED = Event("predictors.saved", "saved {count} entries of the predictor register")
SET_SAVED = Event("feature-set.saved", "saved version {version} of the feature set “{name}” (size {count})")

#: An entry as it stands (unsaved, for a new predictor), and the fields to change.
Edit = tuple[Entry, Mapping[str, Any]]


@dataclass(frozen=True)
class Saved:
    entries: list[Entry] = field(default_factory=list)
    #: What followed that the writer did not ask for, in sentences.
    consequences: list[str] = field(default_factory=list)


@contextmanager
def editing(actor: User, experiment: Experiment) -> Iterator[Register]:
    """Lock and authorise, and afterwards audit again if the checks would now see something else."""
    with acting(actor, experiment, May.WRITE):
        before = audit_inputs(experiment)
        yield (register := Register(experiment))
        if register.table and audit_inputs(experiment) != before:
            queue_refresh(experiment, actor)


def store(register: Register, actor: User, edits: Sequence[Edit]) -> Saved:
    """Save all of these edits or none."""
    asked = [(entry, _completed(register, entry, tidied(changes))) for entry, changes in edits]
    asked = [(entry, content) for entry, content in asked if content != entry.content() or not entry.pk]
    if not asked:
        return Saved()
    lowered = [_lower_if_barred(register, entry, content) for entry, content in asked]
    _refuse_faults(register, asked)
    _give_subjects(register, [entry for entry, _ in asked if not entry.pk])
    saved = Entry.objects.bulk_create([entry.successor(author=actor, changes=content) for entry, content in asked])
    _seal_lags(register, [content for _, content in asked if content["lag_of_target"]])
    _record(register.experiment, actor, saved)
    return Saved(saved, [*filter(None, lowered), *_carry_into_sets(register, actor, asked)])


def store_set(current: FeatureSet, actor: User, changes: Mapping[str, Any]) -> FeatureSet:
    (following := current.successor(author=actor, changes=changes)).save()
    record_set(following, actor)
    return following


def record_set(chosen: FeatureSet, actor: User) -> None:
    facts = {"version": chosen.number, "checksum": chosen.checksum, "count": len(chosen.predictors)}
    SET_SAVED.record(chosen.experiment, actor, private={"name": chosen.name}, primary=chosen.primary, **facts)


def _completed(register: Register, entry: Entry, changes: Mapping[str, Any]) -> dict[str, Any]:
    """The content after these changes. A renamed entry keeps its column, and a reversed verdict loses its reason."""
    before, columns = entry.content(), register.columns
    content = before | dict(changes)
    if entry.pk and content["predictor"] != entry.predictor and not columns.find(columns.of(content)):
        content["column"] = content["column"] or columns.find(columns.of(before)) or ""
    judged = entry.eligibility_status != Status.PROPOSED
    if judged and eligibility.claims_eligibility(content) != eligibility.claims_eligibility(before):
        is_ours = content["decision_reason"].startswith(eligibility.DEMOTED) and eligibility.claims_eligibility(content)
        if "decision_reason" not in changes or is_ours:
            content["decision_reason"] = ""
    return content


def _lower_if_barred(register: Register, entry: Entry, content: dict[str, Any]) -> str:
    """Bad news about an eligible predictor is always accepted, and takes its eligibility away."""
    because = eligibility.bars(content, register.columns)
    if not (because and eligibility.claims_eligibility(content)):
        return ""
    if content["eligibility_status"] != entry.eligibility_status:
        return ""
    content |= eligibility.demotion(content, register.columns)
    return f"“{content['predictor']}” is now blocked, because {' and '.join(because)}."


def _refuse_faults(register: Register, asked: list[tuple[Entry, dict[str, Any]]]) -> None:
    found = batch_faults(register, list(asked))
    if len(asked) == 1 and found[0]:
        first, *others = found[0]
        raise InputError(first.message, setting=first.field, problems=[fault.message for fault in others])
    named = zip((content["predictor"] for _, content in asked), found, strict=True)
    if problems := [f"“{name}”: {fault.message}" for name, faults in named for fault in faults]:
        raise InputError("Nothing was saved.", problems=problems)


def _give_subjects(register: Register, new: list[Entry]) -> None:
    if len(register.entries) + len(new) > MOST_PREDICTORS:
        raise InputError(f"A register holds {MOST_PREDICTORS:,} predictors at most.")
    subjects = Predictor.objects.bulk_create([Predictor(experiment=register.experiment) for _ in new])
    for entry, subject in zip(new, subjects, strict=True):
        entry.experiment, entry.subject = register.experiment, subject


def _seal_lags(register: Register, lags: list[dict[str, Any]]) -> None:
    """A column that has not arrived yet is sealed under every name that it could have."""
    names: list[str] = []
    for content in lags:
        found = register.columns.find(register.columns.of(content))
        names += [found] if found else eligibility.possible_columns(content)
    mark_labels(register.experiment, names)


def _record(experiment: Experiment, actor: User, saved: list[Entry]) -> None:
    if len(saved) == 1:
        entry = saved[0]
        ENTRY_SAVED.record(
            experiment, actor, version=entry.number, checksum=entry.checksum, private={"name": str(entry)}
        )
    else:
        ENTRIES_SAVED.record(
            experiment, actor, count=len(saved), checksum=checksum([entry.checksum for entry in saved])
        )


def _carry_into_sets(register: Register, actor: User, asked: list[tuple[Entry, dict[str, Any]]]) -> Iterator[str]:
    """Sets follow a new name, and lose a member that is no longer eligible or now means another column."""
    stored = [(entry, content) for entry, content in asked if entry.pk]
    renamed = {entry.predictor: content["predictor"] for entry, content in stored}
    leaving = {entry.predictor: why for entry, content in stored if (why := _why_it_leaves(register, entry, content))}
    for chosen in register.sets:
        members = [renamed.get(name, name) for name in chosen.predictors if name not in leaving]
        if members != chosen.predictors:
            store_set(chosen, actor, {"predictors": members, "primary": chosen.primary and bool(members)})
        for name in filter(leaving.__contains__, chosen.predictors):
            yield f"“{renamed[name]}” has left the feature set “{chosen}”, because {leaving[name]}."


def _why_it_leaves(register: Register, entry: Entry, content: Mapping[str, Any]) -> str:
    if eligibility.why_unusable(content, register.columns):
        return "it is no longer eligible"
    return "it now means another column" if takes_new_column(register, entry, content) else ""
