"""Whether the table keeps to the predictor register and the target contract."""

from audit.checks.contracts import derivation, register  # noqa: F401
