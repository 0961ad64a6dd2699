"""How folds are to be drawn."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, Self

from registry.core.errors import InputError
from registry.core.roles import Roles

USUAL_FOLDS = 5
MAX_FOLDS = 500
MAX_INNER_FOLDS = 20
MAX_REPEATS = 20
#: Folds times repeats times inner folds.
MAX_SPLITS = 2500
MAX_SEED = 2**32 - 1
#: Strategies that keep the rules of another, their basis.
BORROWING = ("holdout", "imported")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What a fold design and a reservation have in common."""

    strategy: str
    seed: int = 0
    #: The share of rows that is held out, where one part is.
    fraction: float = 0.25
    #: Balance the target, even if the strategy's name does not say so.
    stratify: bool = False
    #: Columns whose values stay on one side. None leaves the choice to the strategy.
    protect: tuple[str, ...] | None = None
    #: Hold out each protected column separately, and drop the rows that mix a held-out value with a training one.
    crossed: bool = False
    #: The side of a block made from coordinates, and the buffer: in the coordinates' unit, or metres for degrees.
    block_size: float | None = None
    buffer: float = 0
    #: A calendar unit, or a length where time is a number.
    period: str | None = None
    #: In days, or in the date column's own unit where time is a number.
    gap: float = 0
    #: The column that holds imported folds, or named units.
    column: str | None = None

    def __post_init__(self) -> None:
        require_between(self.seed, 0, MAX_SEED, "seed", "The seed")
        for setting in ("buffer", "gap"):
            if not 0 <= getattr(self, setting) < math.inf:
                raise InputError(f"The {setting} must be a number, zero or more.", setting=setting)
        if self.block_size is not None and not 0 < self.block_size < math.inf:
            raise InputError("The block size must be a number above zero.", setting="block_size")
        if not 0 < self.fraction <= 1:
            raise InputError("The fraction must lie between 0 and 1, such as 0.2 for a fifth.", setting="fraction")

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        values: dict[str, Any] = {name: tuple(it) if isinstance(it, list) else it for name, it in stored.items()}
        return cls(**values)

    def as_json(self) -> dict[str, Any]:
        return {name: list(value) if isinstance(value, tuple) else value for name, value in asdict(self).items()}

    def shared(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(Settings)}


@dataclass(frozen=True, kw_only=True)
class FoldDesign(Settings):
    #: None takes five, or as many as the rows allow; under `site`, one for each site.
    folds: int | None = None
    repeats: int = 1
    inner_folds: int = 0
    #: For `holdout` and `imported`, the strategy whose rules they keep and which draws their inner folds.
    basis: str | None = None
    #: Rows whose label came after this time are in no fit and no score.
    cutoff: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_between(self.repeats, 1, MAX_REPEATS, "repeats", "The number of repeats")
        if self.folds is not None:
            require_between(self.folds, 2, MAX_FOLDS, "folds", "The number of folds")
        if self.inner_folds:
            require_between(self.inner_folds, 2, MAX_INNER_FOLDS, "inner_folds", "The number of inner folds")
        if self.fraction == 1:
            raise InputError("A fraction of 1 leaves nothing to train on. Try 0.25.", setting="fraction")

    @property
    def holds_out(self) -> bool:
        return self.strategy == "holdout"

    @property
    def method(self) -> str:
        """The strategy that decides what stays together."""
        return (self.basis or "random") if self.strategy in BORROWING else self.strategy

    @property
    def stratified(self) -> bool:
        return self.stratify or self.method in ("stratified", "stratified-group")

    @property
    def chronological(self) -> bool:
        return self.method == "forward"

    def protected_columns(self, roles: Roles) -> list[str]:
        """The columns whose values are never both trained on and validated."""
        if self.method in ("random", "stratified"):
            return []
        if self.chronological:
            return list(self.protect or ())
        own = roles.columns(self.method) if self.method in ("site", "block") else []
        return list(dict.fromkeys([*own, *(roles.columns("group") if self.protect is None else self.protect)]))


def require_between(number: int, least: int, most: int, setting: str, subject: str) -> None:
    if not least <= number <= most:
        raise InputError(f"{subject} must be from {least:,} to {most:,}.", setting=setting)
