"""What a check is: a function that yields faults, registered with its explanation."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal

import numpy as np

Remedy = Literal[
    "exclude", "correct", "recode", "settle-duplicates", "assign", "accept",
    "roles", "folds", "reserve", "register", "contract",
]  # fmt: skip


class Severity(StrEnum):
    """Worst first."""

    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


class Family(StrEnum):
    """Each is a package here, which holds its checks."""

    STRUCTURE = "structure"
    DEPENDENCE = "dependence"
    LEAKAGE = "leakage"
    CONTRACTS = "contracts"

    @property
    def checks(self) -> list[Check]:
        return [check for check in CHECKS.values() if check.family is self]


class NeedsError(Exception):
    """The check cannot run, or cannot finish, without what the message names. Faults yielded before it stand."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Fault:
    #: Names columns and gives counts, but quotes no cell, so it suits readers who may not see rows.
    message: str
    columns: Sequence[str]
    #: Every row concerned, as ascending positions in the table, from 0.
    rows: np.ndarray = field(default_factory=lambda: np.empty(0, np.intp))
    #: None means the number of rows.
    count: int | None = None
    #: None means the check's own.
    severity: Severity | None = None
    #: Quotes from open columns or unsealed rows. So may `details` and `picture` hold, and nothing else does.
    examples: Sequence[str] = ()
    #: Values that prefill a remedy.
    details: Mapping[str, Any] = field(default_factory=dict)
    #: What `audit.reports.pictures.draw` takes.
    picture: dict[str, Any] | None = None


Faults = Iterator[Fault]
Finder = Callable[..., Faults]


@dataclass(frozen=True, kw_only=True)
class Check:
    name: str
    severity: Severity
    title: str
    sees: str
    harm: str
    repair: str
    false_alarm: str
    remedies: tuple[Remedy, ...]
    find: Finder
    #: What a finding's count is a number of.
    counts: str = "rows"
    #: Whether `find` is also handed the predictors of sealed rows, to compare them with one another.
    compares_sealed: bool = False

    @property
    def family(self) -> Family:
        return Family(self.find.__module__.split(".")[-2])


CHECKS: dict[str, Check] = {}


def check(name: str, severity: Severity, **explanation: Any) -> Callable[[Finder], Finder]:
    def register(find: Finder) -> Finder:
        CHECKS[name] = Check(name=name, severity=severity, find=find, **explanation)
        return find

    return register
