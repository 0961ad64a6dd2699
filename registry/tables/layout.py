"""How sources become one table. A `Setup` stores one of these."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Self

from registry.core.derivation import Derivation
from registry.core.reading import ReadSettings
from registry.core.roles import Roles
from registry.tables.models import Source


@dataclass(frozen=True, kw_only=True)
class Part:
    """One source, as the table uses it."""

    source: str
    sha256: str
    purpose: str
    settings: dict[str, Any]
    #: Its rows' keys count up from here, unless they were inherited and are listed in `keys_file`.
    first_key: int = 1
    keys_file: str = ""
    #: For a lookup: its `JoinSpec`.
    join: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, source: Source, **more: Any) -> Self:
        return cls(
            source=str(source.id), sha256=source.sha256, purpose=source.purpose, settings=source.settings, **more
        )

    @property
    def read_settings(self) -> ReadSettings:
        return ReadSettings.from_json(self.settings)


@dataclass(frozen=True, kw_only=True)
class Layout:
    #: Sources of rows, stacked in this order.
    parts: tuple[Part, ...] = ()
    joins: tuple[Part, ...] = ()
    #: Sources of the labels that test rows were waiting for.
    fills: tuple[Part, ...] = ()
    role_names: dict[str, Any] = field(default_factory=dict)
    derivation_rule: dict[str, Any] | None = None
    #: No source has the target column: it is derived, or waits to be.
    adds_target: bool = False
    next_key: int = 1
    #: A file of the keys of rows that left the table, so that they get the same key, and side, if they return.
    retired: str = ""

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        parts: dict[str, Any] = {name: tuple(Part(**part) for part in stored[name]) for name in _PART_LISTS}
        return cls(**stored | parts)

    def as_json(self) -> dict[str, Any]:
        stored = asdict(self)
        return stored | {name: list(stored[name]) for name in _PART_LISTS}

    @cached_property
    def roles(self) -> Roles:
        return Roles.from_json(self.role_names)

    @property
    def derivation(self) -> Derivation | None:
        return Derivation.from_json(self.derivation_rule) if self.derivation_rule else None

    @property
    def label_columns(self) -> list[str]:
        outcomes = self.derivation.outcome_columns if self.derivation else ()
        return list(dict.fromkeys([*self.roles.columns("target", "label_time"), *outcomes]))

    @property
    def source_ids(self) -> list[str]:
        return [part.source for part in (*self.parts, *self.joins, *self.fills)]


_PART_LISTS = ("parts", "joins", "fills")
