"""Which columns can be seen on a sealed row, and which hold labels."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from registry.core.roles import loosely
from registry.experiments.models import Experiment
from registry.experiments.refusals import Locked
from registry.seal.models import ColumnMark


@dataclass(frozen=True)
class Marks:
    opened: frozenset[str]
    labels: frozenset[str]

    @classmethod
    def of(cls, experiment: Experiment) -> Self:
        marks = list(experiment.column_marks.values_list("name", "is_label"))
        return cls(
            opened=frozenset(name for name, is_label in marks if not is_label),
            labels=frozenset(name for name, is_label in marks if is_label),
        )

    def is_label(self, column: str) -> bool:
        return loosely(column) in self.labels

    def is_open(self, column: str) -> bool:
        return loosely(column) in self.opened and not self.is_label(column)

    def refuse_to_open_labels(self, columns: Iterable[str]) -> None:
        if labels := [name for name in columns if self.is_label(name)]:
            raise Locked(
                f"“{labels[0]}” holds labels, or once did, so it cannot take a role that shows it on sealed rows."
            )


def mark_open(experiment: Experiment, columns: Iterable[str]) -> None:
    """The caller holds the lock, and has had this reviewed unless it is the first choice of roles."""
    marks, columns = Marks.of(experiment), list(columns)
    marks.refuse_to_open_labels(columns)
    _mark(experiment, set(map(loosely, columns)) - marks.opened, is_label=False)


def mark_labels(experiment: Experiment, columns: Iterable[str], *, after_release: bool = False) -> None:
    """The caller holds the lock. An open column was on show, so it can only become a label `after_release`."""
    marks, columns = Marks.of(experiment), list(columns)
    if not after_release and (shown := [name for name in columns if marks.is_open(name)]):
        raise Locked(f"“{shown[0]}” can be seen on sealed rows, so to treat it as a label would release the labels.")
    _mark(experiment, set(map(loosely, columns)) - marks.labels, is_label=True)


def _mark(experiment: Experiment, names: set[str], *, is_label: bool) -> None:
    ColumnMark.objects.bulk_create(
        ColumnMark(experiment=experiment, name=name, is_label=is_label) for name in sorted(names)
    )
