"""The audit engine. It imports no Django, so the worker and the command line share every line."""

from audit.checks.check import CHECKS, Check, Family, Severity
from audit.checks.design import DEFAULT_REASONS, FINAL_TEST, Design, Registered
from audit.checks.report import Finding, Report

__all__ = [
    "CHECKS",
    "DEFAULT_REASONS",
    "FINAL_TEST",
    "Check",
    "Design",
    "Family",
    "Finding",
    "Registered",
    "Report",
    "Severity",
]
