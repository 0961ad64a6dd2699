"""Keeping a write from undoing a change that its writer has not seen."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from predictors.models import Entry
from predictors.register import Register
from predictors.validation import tidied
from predictors.writing import Edit
from registry.experiments.versions import Difference, Stale

_UNANSWERED = {field.name: field.get_default() for field in Entry._meta.fields if field.editable}


def refuse_stale_entry(current: Entry, based_on: int | None, changes: Mapping[str, Any]) -> None:
    if based_on != current.number and (differences := _conflicts(current, changes, blind=based_on is None)):
        base = current.subject.entries.filter(number=based_on or 0).first() or Entry()
        untouched = {found.field: found.before for found in differences if found.after == getattr(base, found.field)}
        raise Stale(latest=current.number, differences=differences, untouched=untouched)


def refuse_stale(register: Register, edits: Sequence[Edit], seen: int | None) -> None:
    """`seen` is the register's revision when the writer read it."""
    differences = [
        replace(difference, label=f"{entry}: {difference.label}")
        for entry, changes in edits
        if entry.pk and entry.pk > (seen or 0)
        for difference in _conflicts(entry, changes, blind=seen is None)
    ]
    if differences:
        raise Stale(latest=register.revision, differences=differences)


def _conflicts(entry: Entry, changes: Mapping[str, Any], *, blind: bool) -> list[Difference]:
    """A blind writer, who names no version, may answer open questions but replace no answer."""
    differences = entry.differences(tidied(changes))
    if not blind:
        return differences
    return [found for found in differences if found.before != _UNANSWERED[found.field]]
