"""Whether a predictor knows more than it could when the prediction is made."""

from audit.checks.leakage import copies, formulas, gaps, order, preprocessing, proxies, redundancy  # noqa: F401
