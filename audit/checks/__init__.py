"""The audit engine. It imports no Django, so the worker and the command line share every line."""

from audit.checks import contracts, dependence, leakage, structure  # noqa: F401  (importing registers their checks)
from audit.checks.check import CHECKS, Check, Family, Severity
from audit.checks.design import FINAL_TEST, Design, Registered
from audit.checks.engine import run_audit
from audit.checks.profiles import profile_column
from audit.checks.report import Finding, Report

__all__ = [
    "CHECKS",
    "FINAL_TEST",
    "Check",
    "Design",
    "Family",
    "Finding",
    "Registered",
    "Report",
    "Severity",
    "profile_column",
    "run_audit",
]
