"""How a run is judged. It is stored with the run, so that later edits to a contract change no old result."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import pyarrow as pa

from registry.core.claims import Claim, Task
from registry.core.learning import Workflow
from registry.core.scoring import Target


@dataclass(frozen=True, kw_only=True)
class Terms:
    task: Task
    #: The positive class, unit, valid range and missing codes, as `Target.of` takes them.
    contract: Mapping[str, Any]
    claim: Claim
    protect: list[str] | None
    buffer: float | None
    cutoff: str | None
    baseline: Workflow
    metric: str
    subgroups: list[str]

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        baseline = Workflow.from_json(stored["baseline"])
        return cls(**{**stored, "task": Task(stored["task"]), "claim": Claim(stored["claim"]), "baseline": baseline})

    def as_json(self) -> dict[str, Any]:
        return {**vars(self), "task": self.task.value, "claim": self.claim.value, "baseline": self.baseline.as_json()}

    def target(self, labels: pa.ChunkedArray) -> Target:
        return Target.of(labels, self.task, **self.contract)
