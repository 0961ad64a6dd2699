"""What makes an entry, or a batch of entries, unfit to be stored."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from predictors import eligibility
from predictors.eligibility import Columns, Content
from predictors.models import Entry
from predictors.register import Register
from predictors.vocabulary import Status
from registry.experiments.versions import LONGEST_PROSE

_LONGEST = {field.name: field.max_length for field in Entry._meta.fields if field.editable and field.max_length}


class Fault(NamedTuple):
    field: str
    message: str


def tidied(changes: Mapping[str, Any]) -> dict[str, Any]:
    """Browsers and files differ in line endings and padding, and neither is a change."""
    return {
        name: value.replace("\r\n", "\n").strip() if isinstance(value, str) else value
        for name, value in changes.items()
    }


def faults(content: Content, columns: Columns) -> Iterator[Fault]:
    status = content["eligibility_status"]
    if not content["predictor"]:
        yield Fault("predictor", "A predictor needs a name.")
    if eligibility.claims_eligibility(content):
        if because := eligibility.obstacles(content, columns):
            yield Fault("eligibility_status", f"It cannot be {status}, because {' and '.join(because)}.")
    elif status != Status.PROPOSED and not content["decision_reason"]:
        yield Fault("decision_reason", f"Say why it is {status}.")
    yield from _number_faults(content)
    yield from _length_faults(content)


def _number_faults(content: Content) -> Iterator[Fault]:
    if None not in (content["minimum"], content["maximum"]) and content["minimum"] > content["maximum"]:
        yield Fault("maximum", "The highest valid value is below the lowest.")
    if (content["largest_gap"] or 0) < 0:
        yield Fault("largest_gap", "The gap cannot be negative.")
    if content["largest_gap"] is not None and not content["timestamp_column"]:
        yield Fault("timestamp_column", "Name the timestamp column that the gap applies to.")


def _length_faults(content: Content) -> Iterator[Fault]:
    for name, longest in _LONGEST.items():
        if len(content[name]) > longest:
            yield Fault(name, f"{Entry.label(name)} may have {longest:,} characters at most.")
    if sum(len(header) + len(text) for header, text in content["extras"].items()) > 5 * LONGEST_PROSE:
        yield Fault("extras", f"The columns kept as notes may have {5 * LONGEST_PROSE:,} characters at most.")


def batch_faults(register: Register, edits: list[tuple[Entry, Content]]) -> list[list[Fault]]:
    """The faults of each new content, as the successor of its entry, beside the rest of the register."""
    edited = {entry.pk for entry, _ in edits}
    others = [register.contents[entry.predictor] for entry in register.entries if entry.pk not in edited]
    names = {content["predictor"] for content in others}
    staying = [content for entry, content in edits if not takes_new_column(register, entry, content)]
    speakers = {register.columns.key(content): content["predictor"] for content in (*others, *staying)}
    found = []
    for entry, content in edits:
        name, key = content["predictor"], register.columns.key(content)
        found.append(own := list(faults(content, register.columns)))
        if name in names:
            own.append(Fault("predictor", f"The register already has a predictor called “{name}”."))
        elif key in speakers and takes_new_column(register, entry, content):
            message = f"“{speakers[key]}” already speaks for the column “{register.columns.of(content)}”."
            own.append(Fault("column", f"{message} A column has one entry, so change that one."))
        names.add(name)
        speakers.setdefault(key, name)
    return found


def takes_new_column(register: Register, entry: Entry, content: Content) -> bool:
    """Whether the entry is new to the column that it will speak for."""
    return not entry.pk or register.columns.key(content) != register.columns.key(entry.content())
