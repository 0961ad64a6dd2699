"""A clean table that is about to be changed, and the audit of it."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from audit.checks import Design, Report, run_audit
from benchmarks.tables import FOLDS, Shape, clean_table, dates, partition, write_csv
from registry.core.claims import Claim
from registry.core.modelling import as_modelling_table
from registry.core.reading import ReadSettings, read_with_roles
from registry.core.roles import Roles


@dataclass
class Trial:
    shape: Shape
    table: pd.DataFrame
    random: np.random.Generator
    roles: dict[str, Any] = field(default_factory=dict)
    design: Design = field(default_factory=Design)
    #: Changes the lines of the saved file.
    rewrite: Callable[[list[str]], list[str]] | None = None

    @classmethod
    def start(cls, shape: Shape, seed: int = 0) -> Trial:
        roles = {"lon": "lon", "lat": "lat"} if shape.coordinates else {}
        return cls(shape, clean_table(shape, seed), np.random.default_rng([seed, 1]), roles)

    def read(self) -> tuple[pa.Table, Roles]:
        with tempfile.TemporaryDirectory() as folder:
            path = write_csv(self.table, Path(folder, "table.csv"))
            if self.rewrite:
                path.write_text("\n".join(self.rewrite(path.read_text().splitlines())))
            table, roles = read_with_roles(path, ReadSettings(), self.roles)
        return as_modelling_table(table, roles, with_ids=False), roles

    def audit(self) -> Report:
        return run_audit(*self.read(), self.design)

    def declare(self, **design: Any) -> None:
        self.design = replace(self.design, **design)

    @property
    def predictors(self) -> list[str]:
        return [name for name in self.table if name[0] in "mk" and name[1:].isdigit()]

    @property
    def score(self) -> np.ndarray:
        """The target as numbers with mean 0 and deviation 1."""
        target = self.table.target
        values = (target if pd.api.types.is_numeric_dtype(target) else target.rank(method="dense")).to_numpy(float)
        return (values - values.mean()) / values.std()

    def noise(self, deviation: float = 1) -> np.ndarray:
        return self.random.normal(0, deviation, len(self.table))

    def some(self, share: float) -> np.ndarray:
        return self.random.random(len(self.table)) < share

    def pick(self, count: int, side: str = "development") -> np.ndarray:
        rows = self.table.index[self.table.partition == side] if self.shape.split else self.table.index
        return self.random.choice(rows, min(count, len(rows)), replace=False)

    def set_target(self, score: np.ndarray) -> None:
        """Deal the targets out again in the order of this score, which keeps their distribution."""
        self.table["target"] = np.sort(self.table.target.to_numpy())[score.argsort().argsort()]

    def split_at_random(self) -> None:
        del self.table["group"]
        if self.shape.split:
            self.table = self.table.assign(**partition(self.random.integers(FOLDS + 1, size=len(self.table))))

    def put_in_time_order(self) -> None:
        periods = self.table.fold.fillna(str(FOLDS + 1)).astype(int).to_numpy()
        self.table["date"] = dates(120 * periods + self.random.integers(120, size=len(periods)))
        self.declare(claim=Claim.FUTURE)
