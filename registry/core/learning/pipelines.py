"""A scikit-learn estimator behind the preprocessing that every candidate gets, all fitted on the training rows."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy from sklearn.compose import ColumnTransformer
lazy from sklearn.impute import SimpleImputer
lazy from sklearn.pipeline import make_pipeline
lazy from sklearn.preprocessing import OneHotEncoder, StandardScaler

from registry.core import arrays
from registry.core.claims import Task
from registry.core.errors import InputError
from registry.core.learning.menu import Lesson, Predictor
from registry.core.scoring import Predictions
from registry.core.table import Kind, kind_of

#: A text column's rarer values share one indicator past this many.
MOST_CATEGORIES = 50


def fit_pipeline(lesson: Lesson, estimator: Any) -> Predictor:
    if not lesson.features:
        raise InputError("A candidate needs at least one predictor.", setting="features")
    classifies = lesson.target.task != Task.REGRESSION
    if classifies and np.ptp(lesson.truth) == 0:
        message = "A training part holds only one class, so there is nothing to learn. Try stratified folds."
        raise InputError(message)
    inputs = Inputs(lesson.train, lesson.features)
    fitted = pipeline(estimator, len(inputs.numeric)).fit(inputs.matrix(lesson.train), lesson.truth)

    def predict(table: pa.Table) -> Predictions:
        if not classifies:
            return Predictions(fitted.predict(inputs.matrix(table)))
        probabilities = np.zeros((len(table), len(lesson.target.classes)))
        probabilities[:, fitted.classes_.astype(np.intp)] = fitted.predict_proba(inputs.matrix(table))
        return Predictions(probabilities.argmax(axis=1), probabilities)

    return predict


def pipeline(estimator: Any, numeric_columns: int) -> Any:
    """For a matrix of that many columns of numbers, then columns of category codes."""
    numbers = make_pipeline(SimpleImputer(add_indicator=True, keep_empty_features=True), StandardScaler())
    categories = OneHotEncoder(handle_unknown="ignore", max_categories=MOST_CATEGORIES, sparse_output=False)
    preprocessing = ColumnTransformer([("numbers", numbers, list(range(numeric_columns)))], remainder=categories)
    return make_pipeline(preprocessing, estimator)


class Inputs:
    """Turns tables into matrices, with the categories that the training rows hold."""

    _BLANK, _UNSEEN = -1, -2

    def __init__(self, train: pa.Table, features: tuple[str, ...]) -> None:
        self.numeric = [name for name in features if kind_of(train, name) is not Kind.TEXT]
        texts = {name: arrays.as_text(train[name]) for name in features if name not in self.numeric}
        self.categories = {name: pc.unique(text).drop_null().sort() for name, text in texts.items()}

    def matrix(self, table: pa.Table) -> np.ndarray:
        numbers = [arrays.numbers(table[name]) for name in self.numeric]
        matrix = np.column_stack([*numbers, *(self._codes(table, name) for name in self.categories)]).astype(float)
        matrix[np.isinf(matrix)] = np.nan
        return matrix

    def _codes(self, table: pa.Table, name: str) -> np.ndarray:
        text = arrays.as_text(table[name])
        known = pc.index_in(text, self.categories[name]).fill_null(self._UNSEEN)
        return pc.if_else(text.is_null(), self._BLANK, known).to_numpy()
