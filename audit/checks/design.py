"""What a team has declared about its experiment. An error is a fact that contradicts it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

import numpy as np

from registry.core.claims import Claim, Task
from registry.core.derivation import Derivation
from registry.core.reasons import USUAL_REASONS

#: The key in `Design.withheld` for rows left out of the fit that the final test scores.
FINAL_TEST = "foldlock:test"

#: The lowest and highest valid value, both allowed. None leaves that end open.
Range = tuple[float | None, float | None]


@dataclass(frozen=True, kw_only=True)
class Registered:
    """What the predictor register says of one column."""

    eligible: bool
    status: str = ""
    timestamp_column: str | None = None
    #: A plain number is in days, or in the time columns' own unit where they hold numbers.
    largest_gap: timedelta | float | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Design:
    #: None takes the default for the table's roles.
    claim: Claim | None = None
    #: Columns whose values stay on one side of every boundary. None takes the claim's.
    protects: Sequence[str] | None = None
    #: None infers it from unsealed rows.
    task: Task | None = None
    positive_class: str | None = None
    #: A number is as `parse_instant` gives it. None takes the start of the test under the claim `future`.
    cutoff: datetime | float | None = None
    #: How far ahead the claim future looks: days, or the date column's own unit.
    horizon: float | None = None
    buffer: float | None = None
    reasons: Sequence[str] = USUAL_REASONS
    ranges: Mapping[str, Range] = field(default_factory=dict)
    #: Values of the target that stand for "unknown".
    missing_codes: Sequence[str | float] = ()
    #: Columns that give labels away, besides the target and its label time.
    label_columns: Sequence[str] = ()
    #: True for each sealed row. None for a local file, where nothing is sealed.
    sealed: np.ndarray | None = None
    #: Whether test rows may still be waiting for their targets.
    pending_targets: bool = False
    #: By fold name or `FINAL_TEST`, the positions (from 0) of rows dropped from that fit's training.
    withheld: Mapping[str, Sequence[int] | np.ndarray] = field(default_factory=dict)
    derivation: Derivation | None = None
    #: By column. None means that there is no register to check against.
    register: Mapping[str, Registered] | None = None
    #: The columns that feature sets name. If there are any, they are the predictors.
    feature_columns: Sequence[str] = ()
