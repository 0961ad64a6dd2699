"""A model with all its settings, and fitting it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa

from registry.core.claims import Task
from registry.core.errors import InputError
from registry.core.learning.baselines import BASELINES
from registry.core.learning.candidates import CANDIDATES
from registry.core.learning.menu import Lesson, Menu, Parameter, Predictor
from registry.core.roles import Roles
from registry.core.scoring import Predictions, Target
from registry.core.table import has

MODELS = Menu(BASELINES | CANDIDATES)

_SEED = Parameter("seed", "The seed", "whole", 0, 0, 2**32 - 1)
_THRESHOLD = Parameter("threshold", "The decision threshold", "number", None, 0, 1)


@dataclass(frozen=True)
class Workflow:
    model: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    features: Sequence[str] = ()
    seed: int = 0
    #: A binary target's positive class is predicted from this probability up. None takes the likelier class.
    threshold: float | None = None

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**stored)

    def as_json(self) -> dict[str, Any]:
        return {**vars(self), "parameters": dict(self.parameters), "features": list(self.features)}

    @property
    def label(self) -> str:
        return MODELS[self.model].label

    @property
    def columns(self) -> list[str]:
        """The predictors that the model reads."""
        if self.model in CANDIDATES:
            return list(self.features)
        return [self.parameters["column"]] if "column" in self.parameters else []

    def checked(self, task: Task) -> Self:
        """This workflow with every default written out; refused if it does not suit the task."""
        choices = [model.key for model in MODELS.for_task(task)]
        if self.model not in choices:
            message = f"“{self.model}” is not a model for a {task} target. Choose from {', '.join(choices)}."
            raise InputError(message, setting="model")
        threshold = _THRESHOLD.clean(self.threshold)
        if threshold is not None and task != Task.BINARY:
            raise InputError("Only a binary target has a decision threshold.", setting="threshold")
        parameters = MODELS[self.model].clean(self.parameters)
        return replace(self, parameters=parameters, seed=_SEED.clean(self.seed), threshold=threshold)


def default_baseline(task: Task) -> Workflow:
    return Workflow("mean" if task == Task.REGRESSION else "class-prior")


def fit_predict(
    workflow: Workflow,
    train_table: pa.Table,
    apply_table: pa.Table,
    *,
    roles: Roles,
    target: Target,
    history: pa.Table | None = None,
) -> Predictions:
    """Learn from `train_table` and predict each row of `apply_table`, which needs no labels.

    Persistence looks its values up in `history`, each only once it would have been known. For a final test, pass
    the development and test rows together, or the last training value is carried through the whole test.
    """
    return fit(workflow, train_table, roles=roles, target=target, history=history)(apply_table)


def fit(workflow: Workflow, train: pa.Table, *, roles: Roles, target: Target, history: pa.Table | None) -> Predictor:
    workflow = workflow.checked(target.task)
    _require_columns(workflow, train, roles)
    truth = target.encode(train[roles.target])
    usable = ~np.isnan(truth)
    if not usable.any():
        raise InputError(f"No training row has a usable value of “{roles.target}”.", setting="target")
    lesson = Lesson(
        train=train if usable.all() else train.filter(usable),
        truth=truth[usable],
        history=train if history is None else history,
        roles=roles,
        target=target,
        features=tuple(workflow.features),
        seed=workflow.seed,
    )
    predict = MODELS[workflow.model].fit(lesson, **workflow.parameters)
    return lambda table: _decided(predict(table), workflow.threshold)


def _require_columns(workflow: Workflow, train: pa.Table, roles: Roles) -> None:
    for name in workflow.columns:
        if name == roles.target:
            raise InputError(f"“{name}” is the target, so it cannot be a predictor.", setting="features")
        if not has(train, name):
            raise InputError(f"The table has no column “{name}”, which the model needs.", setting="features")


def _decided(predictions: Predictions, threshold: float | None) -> Predictions:
    if threshold is None or predictions.probabilities is None:
        return predictions
    return replace(predictions, values=(predictions.probabilities[:, 1] >= threshold).astype(np.intp))
