"""Everything that a check may look at. The seal is kept here, by what is left out.

| View         | Rows                  | Holds                                                        |
|--------------|-----------------------|--------------------------------------------------------------|
| `outline`    | included              | open columns, sides, folds; which cells are blank, unreadable |
| `unsealed`   | included and unsealed | every column                                                 |
| `Predictors` | all                   | predictors that are no labels; only for `compares_sealed`     |
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from audit.checks.chance import sample_rows
from audit.checks.check import NeedsError
from audit.checks.design import Design
from audit.checks.frame import Column, Frame
from audit.checks.once import Memo, once
from audit.checks.outline import Outline, has_boundary
from audit.checks.strength import strength
from audit.checks.target import Target
from registry.core.claims import Claim, Task
from registry.core.roles import Roles

#: Rows that pick candidates. The verdict on a candidate comes from all rows.
SAMPLE_SIZE = 20_000
FEWEST_ROWS = 20
MOST_CLASS_CODES = 10
DEVELOPMENT_ROWS = "development rows"
BOUNDARY = "folds or a final test"


@dataclass(frozen=True)
class Predictors:
    """For comparing rows with one another. Whatever a check quotes or draws from these, the engine drops."""

    included: Frame
    #: With the excluded rows.
    whole: Frame


@dataclass(frozen=True, kw_only=True, eq=False)
class Subject:
    roles: Roles
    design: Design
    claim: Claim
    protected: Sequence[str]
    predictors: Sequence[str]
    outline: Outline
    #: May have no rows. `unsealed` is the same, for a check that cannot do without.
    visible: Frame
    visible_excluded: Frame
    #: Columns of the visible rows as Arrow holds them.
    visible_table: Callable[[Sequence[str]], pa.Table]
    task: Task | None
    #: For work that several checks need.
    shared: Memo = field(default_factory=Memo)

    @property
    def unsealed(self) -> Frame:
        if not len(self.visible):
            raise NeedsError(DEVELOPMENT_ROWS)
        return self.visible

    @once
    def labelled(self) -> Frame:
        """The unsealed rows whose target is known."""
        known = self.unsealed.subset(~self.unsealed[self.roles.target].missing)
        if not len(known):
            raise NeedsError(f"{DEVELOPMENT_ROWS} with a target")
        return known

    @once
    def target(self) -> Target:
        """Of the labelled rows, provided that they are enough for statistics."""
        column = self.labelled[self.roles.target]
        if len(column) < FEWEST_ROWS:
            raise NeedsError(f"at least {FEWEST_ROWS} {DEVELOPMENT_ROWS} with a target")
        if column.distinct < 2 or self.task is None:
            raise NeedsError("a target that varies")
        return Target.of(column, self.task)

    @once
    def may_be_classes(self) -> bool:
        """Whether a target that was only inferred to be a quantity has so few whole values that they may be codes."""
        summary = self.labelled[self.roles.target].summary
        inferred = self.design.task is None and self.task is Task.REGRESSION
        return bool(inferred and summary and summary.step == 1 and 2 < summary.distinct <= MOST_CLASS_CODES)

    @once
    def sample_index(self) -> np.ndarray:
        """Where the sample's rows are among the labelled ones."""
        return sample_rows(len(self.labelled), SAMPLE_SIZE)

    @once
    def sample(self) -> Frame:
        if len(self.sample_index) == len(self.labelled):
            return self.labelled
        return self.unsealed.subset(
            np.searchsorted(self.unsealed.positions, self.labelled.positions[self.sample_index])
        )

    @once
    def strengths(self) -> dict[str, float]:
        """The share of the target that each predictor explains alone, in the sample."""
        target = self.target.take(self.sample_index)
        return {column.name: strength(column, target) for column in self.sample.columns(self.predictors)}

    @once
    def parts(self) -> np.ndarray:
        """Each included row's part, provided that there is a boundary."""
        if not has_boundary(self.outline.parts):
            raise NeedsError(BOUNDARY)
        return self.outline.parts

    def time(self, frame: Frame) -> Column:
        if not self.roles.date or frame[self.roles.date].is_text:
            raise NeedsError("a date column")
        return frame[self.roles.date]
