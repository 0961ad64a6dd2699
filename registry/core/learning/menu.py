"""What a model on the menu is, and how its parameters are checked."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from registry.core.cells import as_number
from registry.core.claims import Task
from registry.core.errors import InputError
from registry.core.roles import Roles
from registry.core.scoring import Predictions, Target


@dataclass(frozen=True)
class Parameter:
    name: str
    label: str
    kind: Literal["whole", "number", "choice", "column"]
    default: Any = None
    least: float = -math.inf
    most: float = math.inf
    choices: tuple[str, ...] = ()
    hint: str = ""

    def clean(self, given: Any) -> Any:
        """The value to use, from JSON or from a form. Blank means the default."""
        if given is None or given == "":
            if self.kind == "column":
                raise self._refusal("the name of a column")
            return self.default
        if self.kind in ("whole", "number"):
            return self._clean_number(given)
        if not isinstance(given, str) or (self.choices and given not in self.choices):
            raise self._refusal(" or ".join(self.choices) or "the name of a column")
        return given

    def _clean_number(self, given: Any) -> float:
        number, whole = as_number(str(given)), self.kind == "whole"
        if not (math.isfinite(number) and self.least <= number <= self.most) or (whole and number % 1):
            bounds = f" from {self.least:,.10g} to {self.most:,.10g}" if math.isfinite(self.least) else ""
            raise self._refusal(f"a whole number{bounds}" if whole else f"a number{bounds}")
        return int(number) if whole else number

    def _refusal(self, wanted: str) -> InputError:
        return InputError(f"{self.label} ({self.name}) must be {wanted}.", setting=self.name)


@dataclass(frozen=True, kw_only=True)
class Lesson:
    """All that a model may learn from. Every row of `train` has a usable target, encoded in `truth`."""

    train: pa.Table
    truth: np.ndarray
    #: Rows whose targets may be looked up once they would have been known. Only persistence does.
    history: pa.Table
    roles: Roles
    target: Target
    features: tuple[str, ...]
    seed: int


Predictor = Callable[[pa.Table], Predictions]


@dataclass(frozen=True)
class Model:
    key: str
    label: str
    description: str
    tasks: tuple[Task, ...]
    #: Takes a `Lesson` and the cleaned parameters.
    fit: Callable[..., Predictor]
    parameters: tuple[Parameter, ...] = ()

    def clean(self, given: Mapping[str, Any]) -> dict[str, Any]:
        names = [parameter.name for parameter in self.parameters]
        if unknown := sorted(given.keys() - set(names)):
            takes = f"It takes {', '.join(names)}." if names else "It takes none."
            raise InputError(f"{self.label} has no parameter “{unknown[0]}”. {takes}", setting="parameters")
        return {parameter.name: parameter.clean(given.get(parameter.name)) for parameter in self.parameters}


class Menu(dict[str, Model]):
    """Models by key."""

    def offer(self, key: str, label: str, tasks: tuple[Task, ...], *parameters: Parameter) -> Callable[..., Any]:
        """Registers a fitting function; its docstring is the description that users read."""

        def register(fit: Callable[..., Predictor]) -> Callable[..., Predictor]:
            self[key] = Model(key, label, " ".join((fit.__doc__ or "").split()), tasks, fit, parameters)
            return fit

        return register

    def for_task(self, task: Task) -> list[Model]:
        return [model for model in self.values() if task in model.tasks]
