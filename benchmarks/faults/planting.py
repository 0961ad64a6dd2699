"""A planter changes a trial, and returns the columns that a finding must name."""

from collections.abc import Callable
from dataclasses import dataclass

from audit.checks import Report
from benchmarks.tables import Shape
from benchmarks.trials import Trial
from registry.core.claims import Task

Planter = Callable[[Trial], list[str] | None]
REGRESSION, BINARY, CLASSES = (Task.REGRESSION,), (Task.BINARY,), (Task.BINARY, Task.MULTICLASS)


@dataclass(frozen=True)
class Planted:
    check: str
    plant: Planter
    tasks: tuple[Task, ...] = tuple(Task)
    needs_split: bool = False

    def suits(self, shape: Shape) -> bool:
        return shape.task in self.tasks and (shape.split or not self.needs_split)

    def is_found(self, report: Report, columns: list[str] | None) -> bool:
        return any(each.check == self.check and set(columns or ()) <= set(each.columns) for each in report.findings)


FAULTS: dict[str, Planted] = {}


def fault(check: str, tasks: tuple[Task, ...] = tuple(Task), *, split: bool = False) -> Callable[[Planter], Planter]:
    def register(plant: Planter) -> Planter:
        FAULTS[plant.__name__] = Planted(check, plant, tasks, split)
        return plant

    return register
