"""What a model said about some rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa


@dataclass(frozen=True)
class Predictions:
    #: Numbers, or positions in the target's classes.
    values: np.ndarray
    #: A column for each of the target's classes.
    probabilities: np.ndarray | None = None

    @classmethod
    def joined(cls, parts: Sequence[Predictions]) -> Predictions:
        chances = [part.probabilities for part in parts if part.probabilities is not None]
        return cls(np.concatenate([part.values for part in parts]), np.concatenate(chances) if chances else None)

    @classmethod
    def from_table(cls, table: pa.Table) -> Predictions:
        chances = [table[name].to_numpy() for name in table.column_names if name.startswith("probability_")]
        return cls(table["prediction"].to_numpy(), np.column_stack(chances) if chances else None)

    @property
    def are_all_alike(self) -> bool:
        said = self.values if self.probabilities is None else self.probabilities
        return len(said) > 1 and bool((said == said[0]).all())

    def as_table(self) -> pa.Table:
        """For storage: classes stay positions."""
        chances = () if self.probabilities is None else self.probabilities.T
        return pa.table({"prediction": self.values, **{f"probability_{n}": part for n, part in enumerate(chances)}})

    def take(self, rows: np.ndarray | slice) -> Predictions:
        return Predictions(self.values[rows], None if self.probabilities is None else self.probabilities[rows])
