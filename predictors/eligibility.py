"""What keeps a predictor from being eligible. Every way of writing or reading a register asks here."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from predictors.vocabulary import AVAILABLE, ELIGIBLE_STATUSES, GATE_FIELDS, Outcome, Role, Status
from registry.core.roles import HeaderIndex, loosely

Content = Mapping[str, Any]

#: How a reason begins that Foldlock wrote itself.
DEMOTED = "Not eligible, because"


def possible_columns(content: Content) -> list[str]:
    """The column that an entry names, or else its namesake, alone or with its unit: `height` in `m` is `height_m`."""
    if named := content.get("column"):
        return [named]
    name, unit = content["predictor"], content.get("unit")
    return [name, f"{name} {unit}", f"{name} ({unit})", f"{name} [{unit}]"] if unit else [name]


class Columns:
    """The table's columns, as far as the register needs to know them. There are none before the first upload."""

    def __init__(
        self, headers: Sequence[str] = (), outcomes: Collection[str] = (), labels: Collection[str] = ()
    ) -> None:
        self.headers = list(headers)
        self._index = HeaderIndex(headers)
        self._outcomes = set(map(loosely, outcomes))
        self._labels = set(map(loosely, labels))

    def find(self, name: str) -> str | None:
        return self._index.find(name)

    def of(self, content: Content) -> str:
        """The column that an entry speaks for, spelled as in the table if the table has it."""
        names = possible_columns(content)
        return next(filter(None, map(self.find, names)), names[0])

    def key(self, content: Content) -> str:
        """Equal for two entries that speak for one column, even if the table does not have it yet."""
        column = self.of(content)
        return self.find(column) or loosely(column)

    def is_outcome(self, column: str) -> bool:
        """Whether it is the target, its label time, or an outcome from which the target is derived."""
        return loosely(column) in self._outcomes

    def is_label(self, column: str) -> bool:
        return self.is_outcome(column) or loosely(column) in self._labels


def bars(content: Content, columns: Columns) -> list[str]:
    """Declarations and facts that rule a predictor out."""
    column = columns.of(content)
    found = [f"it fails the {gate} gate" for gate, field in GATE_FIELDS.items() if content.get(field) == Outcome.FAIL]
    if content.get(AVAILABLE) is False:
        found.append("it is not known when the prediction is made")
    if content.get("role") == Role.LEAKAGE:
        found.append("it is suspected of leakage")
    if columns.is_outcome(column):
        found.append(f"the column “{column}” is the target or part of it")
    elif columns.is_label(column) and not content.get("lag_of_target"):
        found.append(f"the column “{column}” holds labels, or once did, and is not declared a lag of the target")
    return found


def gaps(content: Content) -> list[str]:
    """Questions that must be answered before a predictor can be eligible."""
    found = []
    if content.get(AVAILABLE) is None:
        found.append("nobody has said whether it is known when the prediction is made")
    if not (content.get("scientific_rationale") or content.get("decision_reason")):
        found.append("it has no rationale")
    return found


def obstacles(content: Content, columns: Columns) -> list[str]:
    return bars(content, columns) + gaps(content)


def claims_eligibility(content: Content) -> bool:
    return content.get("eligibility_status") in ELIGIBLE_STATUSES


def why_unusable(content: Content, columns: Columns) -> str:
    """Why a predictor may not be in a feature set; empty if it may."""
    if not claims_eligibility(content):
        return " and ".join(bars(content, columns)) or f"its status is {content['eligibility_status']}"
    return " and ".join(obstacles(content, columns))


def verdicts(entries: Collection[Content], columns: Columns) -> dict[str, str]:
    """`why_unusable` for a whole register, by name. A new table can bring two entries to one column, and bars both."""
    keys = [columns.key(content) for content in entries]
    speakers = Counter(keys)
    return {
        content["predictor"]: why_unusable(content, columns)
        or (f"another entry also speaks for the column “{key}”" if speakers[key] > 1 else "")
        for content, key in zip(entries, keys, strict=True)
    }


def demotion(content: Content, columns: Columns) -> dict[str, str]:
    """The status and reason to put in place of an eligibility that cannot stand. Empty if it can."""
    if not claims_eligibility(content):
        return {}
    if barred := bars(content, columns):
        reason = f"{DEMOTED} {' and '.join(barred)}."
        earlier = content.get("decision_reason")
        return {
            "eligibility_status": Status.BLOCKED.value,
            "decision_reason": f"{reason} Reason given before: {earlier}" if earlier else reason,
        }
    return {"eligibility_status": Status.PROPOSED.value} if gaps(content) else {}
