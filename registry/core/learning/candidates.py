"""The fixed menu of scikit-learn models. Parameters keep scikit-learn's names."""

from typing import Any

lazy from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
lazy from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
lazy from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
lazy from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from registry.core.claims import Task
from registry.core.errors import InputError
from registry.core.learning.menu import Lesson, Menu, Parameter, Predictor
from registry.core.learning.pipelines import fit_pipeline
from registry.core.scoring.metrics import CLASSES, NUMBERS

CANDIDATES = Menu()

_DEPTH = Parameter("max_depth", "Greatest depth", "whole", None, 1, 100, hint="Leave blank for no limit.")
_LEAF = Parameter("min_samples_leaf", "Fewest rows in a leaf", "whole", 1, 1, 100_000)
_WEIGHTS = Parameter("class_weight", "Class weights", "choice", "equal", choices=("equal", "balanced"))


@CANDIDATES.offer(
    "linear",
    "Linear regression",
    NUMBERS,
    Parameter("alpha", "Ridge penalty", "number", 0.0, 0, 1e6, hint="0 is ordinary least squares."),
)
def linear(lesson: Lesson, alpha: float) -> Predictor:
    """A weighted sum of the predictors."""
    return fit_pipeline(lesson, Ridge(alpha=alpha) if alpha else LinearRegression())


@CANDIDATES.offer(
    "logistic",
    "Logistic regression",
    CLASSES,
    Parameter("C", "Inverse penalty", "number", 1.0, 1e-6, 1e6, hint="Smaller values shrink the weights more."),
    _WEIGHTS,
)
def logistic(lesson: Lesson, C: float, class_weight: str) -> Predictor:  # noqa: N803
    """Class probabilities from a weighted sum of the predictors."""
    weights = "balanced" if class_weight == "balanced" else None
    return fit_pipeline(lesson, LogisticRegression(alpha=1 / C, max_iter=1000, class_weight=weights))


@CANDIDATES.offer(
    "k-nearest-neighbours",
    "k-nearest neighbours",
    NUMBERS + CLASSES,
    Parameter("n_neighbors", "Neighbours", "whole", 5, 1, 1000),
    Parameter("weights", "Weighting", "choice", "uniform", choices=("uniform", "distance")),
)
def neighbours(lesson: Lesson, n_neighbors: int, weights: str) -> Predictor:
    """The average of the most similar training rows."""
    if n_neighbors > len(lesson.train):
        message = f"A training part has only {len(lesson.train)} rows, so ask for no more neighbours than that."
        raise InputError(message, setting="n_neighbors")
    kind = _for_task(lesson, KNeighborsRegressor, KNeighborsClassifier)
    return fit_pipeline(lesson, kind(n_neighbors=n_neighbors, weights=weights))


@CANDIDATES.offer("tree", "Decision tree", NUMBERS + CLASSES, _DEPTH, _LEAF)
def tree(lesson: Lesson, **settings: Any) -> Predictor:
    """One tree of yes-or-no questions. With no limit on depth it memorises its training rows."""
    kind = _for_task(lesson, DecisionTreeRegressor, DecisionTreeClassifier)
    return fit_pipeline(lesson, kind(random_state=lesson.seed, **settings))


@CANDIDATES.offer(
    "random-forest",
    "Random forest",
    NUMBERS + CLASSES,
    Parameter("n_estimators", "Trees", "whole", 100, 1, 2000),
    _DEPTH,
    _LEAF,
)
def forest(lesson: Lesson, **settings: Any) -> Predictor:
    """The average of many trees, each grown on a resample of the training rows."""
    kind = _for_task(lesson, RandomForestRegressor, RandomForestClassifier)
    return fit_pipeline(lesson, kind(random_state=lesson.seed, **settings))


@CANDIDATES.offer(
    "gradient-boosting",
    "Gradient boosting",
    NUMBERS + CLASSES,
    Parameter("max_iter", "Boosting rounds", "whole", 100, 1, 5000),
    Parameter("learning_rate", "Learning rate", "number", 0.1, 0.001, 1),
    Parameter("max_leaf_nodes", "Most leaves in a tree", "whole", 31, 2, 1024),
    Parameter("min_samples_leaf", "Fewest rows in a leaf", "whole", 20, 1, 100_000),
)
def boosting(lesson: Lesson, **settings: Any) -> Predictor:
    """Small trees on binned predictors, each correcting those before it."""
    kind = _for_task(lesson, HistGradientBoostingRegressor, HistGradientBoostingClassifier)
    # Early stopping would validate on random rows, whatever the claim.
    return fit_pipeline(lesson, kind(random_state=lesson.seed, early_stopping=False, **settings))


def _for_task(lesson: Lesson, regressor: type, classifier: type) -> type:
    return regressor if lesson.target.task == Task.REGRESSION else classifier
