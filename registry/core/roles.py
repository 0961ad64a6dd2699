"""What each column of a table is for."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any, Self

from registry.core.errors import InputError

LIST_ROLES = ("id", "source_keys", "predictors", "ignore")

#: Headers that take a role unasked, the first match winning.
USUAL_HEADERS = {
    "id": ("observation_id", "id"),
    "target": ("target",),
    "site": ("site",),
    "group": ("group",),
    "block": ("spatial_block",),
    "date": ("date",),
    "fold": ("fold", "outer_fold"),
    "partition": ("development_or_test", "partition"),
    "excluded": ("excluded",),
    "reason": ("exclusion_reason",),
    "label_time": ("label_available_at",),
}


@dataclass(frozen=True, kw_only=True)
class Roles:
    """Column names by role, spelled as the table's headers are."""

    id: tuple[str, ...] = ()
    target: str
    site: str | None = None
    group: str | None = None
    block: str | None = None
    date: str | None = None
    x: str | None = None
    y: str | None = None
    lon: str | None = None
    lat: str | None = None
    fold: str | None = None
    partition: str | None = None
    excluded: str | None = None
    reason: str | None = None
    label_time: str | None = None
    source_keys: tuple[str, ...] = ()
    #: Empty means every column that has no other role.
    predictors: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        values: dict[str, Any] = {role: tuple(name) if role in LIST_ROLES else name for role, name in stored.items()}
        return cls(**values)

    def as_json(self) -> dict[str, Any]:
        return {role: list(name) if role in LIST_ROLES else name for role, name in asdict(self).items() if name}

    def columns(self, *roles: str) -> list[str]:
        """The columns that hold any of these roles, each once."""
        return list(dict.fromkeys(name for role in roles for name in _names(getattr(self, role))))

    def role_of(self, column: str) -> str:
        role = next((role for role in ROLE_NAMES if column in _names(getattr(self, role))), None)
        if role is None:
            return "ignore" if self.predictors else "predictor"
        return "predictor" if role == "predictors" else role

    def predictor_columns(self, headers: Sequence[str]) -> list[str]:
        if self.predictors:
            return list(self.predictors)
        taken = set(self.columns(*ROLE_NAMES))
        return [name for name in headers if name not in taken]

    @property
    def coordinates(self) -> tuple[str, str] | None:
        """The east and north columns; in degrees if `lon` is set."""
        if self.lon and self.lat:
            return self.lon, self.lat
        return (self.x, self.y) if self.x and self.y else None

    @property
    def text_columns(self) -> list[str]:
        """Columns that are read exactly as typed, so that `007` is not `7` and `NA` is a name."""
        return self.columns("id", "site", "group", "block", "fold", "partition", "reason", "source_keys")

    @property
    def time_columns(self) -> list[str]:
        return self.columns("date", "label_time")

    @property
    def open_columns(self) -> list[str]:
        """Columns that may be seen on a sealed row."""
        return self.columns(*OPEN_ROLES)


ROLE_NAMES = tuple(field.name for field in fields(Roles))
OPEN_ROLES = tuple(role for role in ROLE_NAMES if role not in ("target", "label_time", "predictors", "ignore"))


def resolve_roles(headers: Sequence[str], given: Mapping[str, Any]) -> Roles:
    """Match the given roles to these headers, and let the usual headers take the roles left open.

    A role given as empty stays empty, whatever the headers.
    """
    found = suggest_roles(headers, given)
    if not found.get("target"):
        raise InputError("No column is the target. Name the column that is to be predicted.", setting="target")
    roles = Roles.from_json(found)
    _refuse_contradictions(roles)
    return roles


def suggest_roles(headers: Sequence[str], given: Mapping[str, Any]) -> dict[str, Any]:
    """As `resolve_roles`, but content with a partial answer."""
    if unknown := sorted(given.keys() - set(ROLE_NAMES)):
        raise InputError(f"There is no role “{unknown[0]}”. The roles are {', '.join(ROLE_NAMES)}.")
    index = HeaderIndex(headers)
    chosen = {role: [index.require(name, role) for name in _names(value)] for role, value in given.items()}
    taken = {name for names in chosen.values() for name in names}
    for role, usual in USUAL_HEADERS.items():
        if role not in given:
            chosen[role] = [name for name in map(index.find, usual) if name and name not in taken][:1]
    if crowded := [role for role, names in chosen.items() if len(names) > 1 and role not in LIST_ROLES]:
        raise InputError(f"Only one column can have the role “{crowded[0]}”.", setting=crowded[0])
    return {role: names if role in LIST_ROLES else names[0] for role, names in chosen.items() if names}


class HeaderIndex:
    """Finds a header by its exact spelling, or else whatever its case and word separators."""

    def __init__(self, headers: Sequence[str]) -> None:
        self._exact = dict.fromkeys(headers)
        self._loose = {loosely(name): name for name in reversed(headers)}

    def find(self, name: str) -> str | None:
        return name if name in self._exact else self._loose.get(loosely(name))

    def require(self, name: str, setting: str) -> str:
        if found := self.find(name):
            return found
        close = difflib.get_close_matches(name, self._exact, n=1)
        hint = f" Did you mean “{close[0]}”?" if close else ""
        purpose = setting.replace("_", " ")
        raise InputError(f"The table has no column “{name}”, which was named as {purpose}.{hint}", setting=setting)


def loosely(name: str) -> str:
    return "_".join(name.casefold().replace("_", " ").replace("-", " ").split())


def _names(value: Any) -> Sequence[str]:
    if not value:
        return ()
    if isinstance(value, str):
        return (value,)
    if isinstance(value, list | tuple) and all(isinstance(name, str) for name in value):
        return value
    raise InputError("A role takes a column name, or a list of column names.")


def _refuse_contradictions(roles: Roles) -> None:
    for role in ROLE_NAMES:
        if role != "target" and roles.target in roles.columns(role):
            raise InputError(f"“{roles.target}” is the target, so it cannot also be named as {role}.", setting=role)
    for first, second in (("x", "y"), ("lon", "lat")):
        if len(roles.columns(first, second)) == 1:
            raise InputError(f"Coordinates need two columns: name both {first} and {second}.", setting=second)
    if both := set(roles.predictors) & set(roles.ignore):
        raise InputError(f"“{min(both)}” is named both as a predictor and as ignored.", setting="ignore")
