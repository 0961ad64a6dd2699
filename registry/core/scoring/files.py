"""Reading a prediction file and checking it against the rows that it should cover. No label is read."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from registry.core import arrays
from registry.core.cells import as_number
from registry.core.claims import Task
from registry.core.errors import InputError
from registry.core.reading import ReadSettings, read_headers, read_table
from registry.core.roles import HeaderIndex
from registry.core.scoring.predictions import Predictions
from registry.core.scoring.target import Target, distinct_text
from registry.core.table import Kind, kind_of

#: Probabilities are often saved to two or three decimals.
SUM_TOLERANCE = 0.02
#: Squares and sums of anything larger would overflow.
LARGEST_VALUE = 1e100

_PROBABILITY = re.compile(r"(?:probability|proba|prob|p|\.pred)(?:[ _.:](?P<of>.+))?", re.IGNORECASE)


def read_predictions(
    path: Path,
    target: Target,
    expected_ids: arrays.Column,
    *,
    settings: ReadSettings | None = None,
    refused_ids: Mapping[str, arrays.Column] | None = None,
    expected_folds: arrays.Column | None = None,
    needs_probabilities: bool = False,
) -> Predictions:
    """The file's predictions, in the order of `expected_ids`; or an `InputError` that lists all that is wrong.

    `refused_ids` explains other known IDs, as in `{"is sealed": ids}`. If the file has an `outer_fold` column, it
    must agree with `expected_folds`.
    """
    file = _PredictionFile(path, settings or ReadSettings(), target)
    expected = arrays.as_text(expected_ids)
    order = pc.index_in(expected, file.ids)
    problems = [
        *_id_problems(file.ids, expected, refused_ids or {}),
        *file.value_problems(),
        *file.probability_problems(needs_probabilities),
        *file.fold_problems(expected, expected_folds),
    ]
    if problems:
        raise InputError("The prediction file cannot be used.", setting="predictions", problems=problems)
    return file.predictions().take(order.to_numpy())


class _PredictionFile:
    def __init__(self, path: Path, settings: ReadSettings, target: Target) -> None:
        headers = read_headers(path, settings)
        index = HeaderIndex(headers)
        identity, answer = index.find("observation_id") or index.find("id"), index.find("prediction")
        if not (identity and answer):
            message = "A prediction file needs the columns observation_id and prediction."
            raise InputError(message, setting="predictions")
        self.target, self.fold = target, index.find("outer_fold")
        numeric = target.task == Task.REGRESSION
        as_typed = [identity, self.fold] if numeric else [identity, self.fold, answer]
        self.table = read_table(path, settings, text=[name for name in as_typed if name])
        self.ids = arrays.as_text(self.table[identity])
        self.values = self._numbers(answer) if numeric else self._classes(answer)
        self.chances = {} if numeric else {at: self._numbers(name) for at, name in self._class_columns(headers).items()}
        if target.task == Task.BINARY and len(self.chances) == 1:
            ((given, chance),) = self.chances.items()
            self.chances[1 - given] = 1 - chance

    def predictions(self) -> Predictions:
        if self.target.task == Task.REGRESSION:
            return Predictions(self.values)
        matrix = self._matrix() if self.chances else None
        return Predictions(self.values.astype(np.intp), None if matrix is None else matrix / matrix.sum(1)[:, None])

    def value_problems(self) -> Iterator[str]:
        unusable = ~(np.abs(self.values) < LARGEST_VALUE)
        if self.target.task == Task.REGRESSION:
            yield from _problem(unusable, "The prediction is blank, unreadable or infinite", "Give a number.")
        else:
            remedy = f"Give one of {', '.join(self.target.classes)}; probabilities go in {self._wanted_columns()}."
            yield from _problem(unusable, "The prediction is not one of the classes", remedy)

    def probability_problems(self, needed: bool) -> Iterator[str]:
        if not self.chances:
            if needed:
                yield f"The metrics need probabilities. Add {self._wanted_columns()}."
        elif len(self.chances) < len(self.target.classes):
            yield f"Only some classes have a probability. Give all of {self._wanted_columns()}."
        else:
            matrix = self._matrix()
            outside = np.count_nonzero(~((matrix >= 0) & (matrix <= 1)), axis=1) > 0
            yield from _problem(outside, "A probability is blank or not from 0 to 1", "Give shares, not percentages.")
            unbalanced = ~outside & (np.abs(matrix.sum(axis=1) - 1) > SUM_TOLERANCE)
            yield from _problem(unbalanced, "The probabilities do not add up to 1", "Divide them by their sum.")

    def fold_problems(self, expected: pa.Array, folds: arrays.Column | None) -> Iterator[str]:
        if self.fold and folds is not None:
            saved = arrays.as_text(folds).take(pc.index_in(self.ids, expected))
            differs = arrays.flags(pc.not_equal(saved, arrays.as_text(self.table[self.fold])))
            yield from _problem(differs, "The fold is not the saved one", "Fit on the folds in fold_registry.csv.")

    def _matrix(self) -> np.ndarray:
        return np.column_stack([self.chances[position] for position in range(len(self.target.classes))])

    def _wanted_columns(self) -> str:
        classes = self.target.classes[1:] if self.target.task == Task.BINARY else self.target.classes
        return ", ".join(f"probability_{name}" for name in classes)

    def _numbers(self, name: str) -> np.ndarray:
        if kind_of(self.table, name) in (Kind.NUMBER, Kind.BOOLEAN):
            return arrays.numbers(self.table[name])
        # A few words make a short column text. Its numbers are still good, and only the words are at fault.
        rows, names = distinct_text(self.table[name])
        return np.array([*map(as_number, names), np.nan])[rows]

    def _classes(self, name: str) -> np.ndarray:
        rows, names = distinct_text(self.table[name])
        return np.array([*map(self.target.position_of, names), np.nan])[rows]

    def _class_columns(self, headers: list[str]) -> dict[int, str]:
        """By class: `probability_CLASS` and its usual abbreviations. A bare `probability` is the positive class's."""
        found: dict[int, str] = {}
        for header in headers:
            match = _PROBABILITY.fullmatch(header)
            position = self.target.position_of(match["of"] or self.target.positive or "", -1) if match else -1
            if position in found:
                message = f"Both “{found[int(position)]}” and “{header}” give the probability of one class. Keep one."
                raise InputError(message, setting="predictions")
            if position >= 0:
                found[int(position)] = header
            elif header.casefold().startswith("probability"):
                message = f"“{header}” names no class of the target. Use {self._wanted_columns()}."
                raise InputError(message, setting="predictions")
        return found


def _id_problems(ids: pa.Array, expected: pa.Array, refused: Mapping[str, arrays.Column]) -> Iterator[str]:
    blank = arrays.missing(ids)
    positions, _ = arrays.codes(ids)
    repeated = ~blank & (np.bincount(positions + 1)[positions + 1] > 1)
    yield from _problem(blank, "The ID is blank", "Give each row its observation_id.")
    yield from _problem(repeated, "The ID is repeated", "Give one prediction for each ID.")
    strange = ~blank & ~arrays.flags(pc.is_in(ids, expected))
    for reason, others in refused.items():
        known = strange & arrays.flags(pc.is_in(ids, arrays.as_text(others)))
        yield from _problem(known, f"The ID {reason}", "Remove these rows.")
        strange &= ~known
    remedy = "Keep IDs as text, exactly as Foldlock gave them: 007 is not 7."
    yield from _problem(strange, "The ID is not among those to be predicted", remedy)
    if len(absent := expected.filter(pc.invert(pc.is_in(expected, ids)))):
        share = f"{len(absent):,} of the {len(expected):,} expected IDs"
        yield f"There is no prediction for {share}, such as “{absent[0]}”. Give one for each."


def _problem(rows: np.ndarray, fault: str, remedy: str) -> Iterator[str]:
    """Rows are counted from 1, below the header."""
    if count := int(rows.sum()):
        first = ", ".join(str(row + 1) for row in np.flatnonzero(rows)[:5])
        more = f" and {count - 5:,} more" if count > 5 else ""
        yield f"{fault} on data {'rows' if count > 1 else 'row'} {first}{more}. {remedy}"
