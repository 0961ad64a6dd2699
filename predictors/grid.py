"""The register as rows to sort and filter."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from predictors.models import Entry
from predictors.register import Register
from predictors.vocabulary import GATE_FIELDS, Outcome, Status

TONES = {
    Status.ELIGIBLE.value: "good",
    Status.CONDITIONAL.value: "good",
    Status.DIAGNOSTIC.value: "info",
    Status.BLOCKED.value: "warning",
    Status.REJECTED.value: "error",
}
_STATUS_ORDER = {status.value: place for place, status in enumerate(Status)}


class Row(NamedTuple):
    id: str
    name: str
    column: str
    lacks_column: bool
    family: str
    role: str
    known: str
    answered_gates: int
    failed_gates: int
    status: str
    tone: str
    sets: str


#: The grid's headings, and what each sorts by.
HEADINGS: dict[str, tuple[str, Callable[[Row], Any]]] = {
    "name": ("Predictor", lambda row: row.name.casefold()),
    "status": ("Status", lambda row: _STATUS_ORDER[row.status]),
    "known": ("Known in time", lambda row: row.known),
    "gates": ("Gates answered", lambda row: (-row.failed_gates, row.answered_gates)),
    "sets": ("Feature sets", lambda row: row.sets),
    "family": ("Family", lambda row: row.family.casefold()),
    "role": ("Role", lambda row: row.role),
}


def matching(register: Register, wanted: Mapping[str, str]) -> list[Entry]:
    """The entries with this `status` and `family`, and with the words `q` in a name, column or rationale."""
    words = wanted.get("q", "").casefold().split()
    return [
        entry
        for entry in register.entries
        if wanted.get("status") in (None, "", entry.eligibility_status)
        and wanted.get("family") in (None, "", entry.family)
        and all(word in f"{entry} {entry.column} {entry.scientific_rationale}".casefold() for word in words)
    ]


def rows(register: Register, wanted: Mapping[str, str]) -> list[Row]:
    """`sort` names a heading, with a minus sign to reverse it. Otherwise rows are in the order of entry."""
    memberships: dict[str, list[str]] = {}
    for chosen in register.sets:
        for name in chosen.predictors:
            memberships.setdefault(name, []).append(chosen.name)
    found = [_row(register, entry, memberships.get(entry.predictor, [])) for entry in matching(register, wanted)]
    sort = wanted.get("sort", "")
    if heading := HEADINGS.get(sort.removeprefix("-")):
        found.sort(key=heading[1], reverse=sort.startswith("-"))
    return found


def _row(register: Register, entry: Entry, sets: list[str]) -> Row:
    outcomes, available = [getattr(entry, field) for field in GATE_FIELDS.values()], entry.available_at_prediction_time
    return Row(
        id=str(entry.subject_id),
        name=entry.predictor,
        column=register.column_of(entry.predictor),
        lacks_column=register.lacks_column(entry.predictor),
        family=entry.family,
        role=entry.role,
        known={True: "yes", False: "no", None: ""}[available],
        answered_gates=len(outcomes) - outcomes.count(Outcome.NOT_ASSESSED) + (available is not None),
        failed_gates=outcomes.count(Outcome.FAIL) + (available is False),
        status=entry.eligibility_status,
        tone=TONES.get(entry.eligibility_status, ""),
        sets=", ".join(sets),
    )
