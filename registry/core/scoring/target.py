"""What is predicted, and how its cells become numbers."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa

from registry.core import arrays
from registry.core.cells import as_number
from registry.core.claims import Task
from registry.core.errors import InputError
from registry.core.table import Kind, kind_of

MOST_CLASSES = 100

_TRUTH_WORDS = {"true": "1", "yes": "1", "false": "0", "no": "0"}


@dataclass(frozen=True, kw_only=True)
class Target:
    task: Task
    #: A binary target's are its negative class, then its positive one.
    classes: tuple[str, ...] = ()
    unit: str = ""
    minimum: float | None = None
    maximum: float | None = None
    missing_codes: tuple[str, ...] = ()

    @classmethod
    def of(cls, labels: pa.ChunkedArray, task: Task, *, positive: str | None = None, **contract: Any) -> Self:
        """The target with the classes that these development labels hold. `contract` sets the other fields.

        With no positive class named, it is the one spelled 1, true or yes, or else the rarer one.
        """
        bare = cls.from_json({"task": task, **contract})
        if task == Task.REGRESSION:
            if kind_of(pa.table({"labels": labels}), "labels") is Kind.TEXT:
                raise InputError("A regression target needs numbers, and its column holds text.", setting="target")
            return bare
        counts = bare._class_counts(labels)
        return replace(bare, classes=_two_classes(counts, positive) if task == Task.BINARY else _many_classes(counts))

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        lists = {name: tuple(map(str, stored.get(name) or ())) for name in ("classes", "missing_codes")}
        return cls(**{**stored, **lists, "task": Task(stored["task"])})

    def as_json(self) -> dict[str, Any]:
        lists = {"classes": list(self.classes), "missing_codes": list(self.missing_codes)}
        return {**asdict(self), **lists, "task": self.task.value}

    @property
    def positive(self) -> str | None:
        return self.classes[1] if self.task == Task.BINARY else None

    def encode(self, labels: pa.ChunkedArray) -> np.ndarray:
        """Numbers, or positions in `classes`; NaN for a label that is set aside.

        Of many classes, one that development never showed comes after the last, so every prediction of it is wrong.
        """
        if self.task == Task.REGRESSION:
            values = arrays.numbers(labels)
            codes = [as_number(code) for code in self.missing_codes]
            return np.where(self._in_range(values) & ~np.isin(values, codes), values, np.nan)
        unseen = math.nan if self.task == Task.BINARY else len(self.classes)
        rows, names = distinct_text(labels)
        found = [self.position_of(name, unseen) if self._is_label(name) else math.nan for name in names]
        return np.array([*found, math.nan])[rows]

    def position_of(self, name: str, otherwise: float = math.nan) -> float:
        """The class with this spelling, or else the only one that it could mean."""
        if name in self.classes:
            return self.classes.index(name)
        alike = [position for position, known in enumerate(self.classes) if _meaning(known) == _meaning(name)]
        return alike[0] if len(alike) == 1 else otherwise

    def _class_counts(self, labels: pa.ChunkedArray) -> Counter[str]:
        rows, names = distinct_text(labels)
        counts = arrays.tally(rows, len(names)).tolist()
        return Counter({name: count for name, count in zip(names, counts, strict=True) if self._is_label(name)})

    def _is_label(self, name: str) -> bool:
        number = _class_number(name)
        outside = number is not None and not self._in_range(number)
        return not outside and not _is_code(name, self.missing_codes)

    def _in_range(self, values: Any) -> Any:
        least = -math.inf if self.minimum is None else self.minimum
        most = math.inf if self.maximum is None else self.maximum
        return np.isfinite(values) & (values >= least) & (values <= most)


def has_missing_code(labels: arrays.Column, codes: Sequence[str]) -> np.ndarray:
    """The rows whose class is one of these codes, however it is spelled."""
    rows, names = distinct_text(labels)
    return np.array([*(_is_code(name, codes) for name in names), False])[rows]


def distinct_text(column: arrays.Column) -> tuple[np.ndarray, list[str]]:
    """Each row's position among the column's distinct values, -1 where blank, and those values as sorted text."""
    positions, levels = arrays.codes(column)
    names, ranks = np.unique(np.array(arrays.as_text(levels).to_pylist(), object), return_inverse=True)
    return np.r_[ranks, -1][positions], names.tolist()


def natural_order(names: Iterable[str]) -> list[str]:
    """Numbers by size, then words."""
    return sorted(names, key=lambda name: (math.inf if (number := _class_number(name)) is None else number, name))


def _is_code(name: str, codes: Sequence[str]) -> bool:
    return _meaning(name) in map(_meaning, codes)


def _class_number(name: str) -> float | None:
    """Python reads `INF` and `1_2` as numbers, but as the names of classes they are words."""
    number = as_number(name)
    return number if math.isfinite(number) and "_" not in name else None


def _meaning(name: str) -> str:
    """One spelling for 1, 1.0, TRUE and yes, and for words whatever their case."""
    word = " ".join(name.casefold().split())
    if (number := _class_number(word)) is None:
        return _TRUTH_WORDS.get(word, word)
    return f"{number + 0:.15g}"  # Adding zero makes -0.0 the same as 0.0.


def _many_classes(counts: Counter[str]) -> tuple[str, ...]:
    if not 2 <= len(counts) <= MOST_CLASSES:
        message = (
            f"A target with classes needs from 2 to {MOST_CLASSES}, and the development rows hold {len(counts):,}."
        )
        raise InputError(f"{message} Check the target's column and its type.", setting="target")
    return tuple(natural_order(counts))


def _two_classes(counts: Counter[str], positive: str | None) -> tuple[str, str]:
    spelling = {_meaning(name): name for name, _ in reversed(counts.most_common())}
    if len(spelling) != 2:
        message = f"A binary target needs two classes, and the development rows hold {len(spelling):,}."
        raise InputError(f"{message} Recode the target, or change its type.", setting="target")
    chosen = _meaning(positive) if positive else _usual_positive(counts, sorted(spelling))
    if chosen not in spelling:
        raise InputError("The positive class is neither of the target's two classes.", setting="positive_class")
    positive_name = spelling.pop(chosen)
    return spelling.popitem()[1], positive_name


def _usual_positive(counts: Counter[str], meanings: Sequence[str]) -> str:
    if "1" in meanings:
        return "1"
    return min(meanings, key=lambda meaning: sum(n for name, n in counts.items() if _meaning(name) == meaning))
