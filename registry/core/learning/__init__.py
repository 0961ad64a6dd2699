"""Fitting baselines and candidates, on folds or for the final test. scikit-learn loads only when one is fitted."""

from registry.core.learning.baselines import BASELINES
from registry.core.learning.candidates import CANDIDATES
from registry.core.learning.workflow import MODELS, Workflow, default_baseline, fit_predict

__all__ = ["BASELINES", "CANDIDATES", "MODELS", "Workflow", "default_baseline", "fit_predict"]
