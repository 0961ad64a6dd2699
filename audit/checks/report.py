"""What an audit hands back."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from audit.checks.check import CHECKS, Fault, Severity

ROWS_SHOWN = 100


@dataclass(frozen=True, kw_only=True, eq=False)
class Finding(Fault):
    """A fault, with the check that saw it."""

    check: str
    severity: Severity
    count: int

    def as_json(self) -> dict[str, Any]:
        check = CHECKS[self.check]
        return {
            "check": self.check,
            "severity": self.severity.value,
            "count": self.count,
            "columns": list(self.columns),
            "rows": (np.asarray(self.rows[:ROWS_SHOWN]) + 1).tolist(),
            "message": self.message,
            "family": check.family.value,
            "title": check.title,
            "counts": check.counts,
            "row_count": len(self.rows),
            "examples": list(self.examples),
            "harm": check.harm,
            "repair": check.repair,
            "false_alarm": check.false_alarm,
            "remedies": list(check.remedies),
            "details": dict(self.details),
            "picture": self.picture,
        }


@dataclass(frozen=True)
class NotChecked:
    check: str
    needs: str


@dataclass(frozen=True, kw_only=True, eq=False)
class Report:
    rows: int
    claim: str
    #: None until there are unsealed rows to tell it from, unless it was declared.
    task: str | None
    columns: list[dict[str, Any]]
    #: Worst first.
    findings: list[Finding]
    passed: list[str]
    not_checked: list[NotChecked]
    crashed: list[str]
    #: `{"column", "strength"}` for each predictor, strongest first.
    ranking: list[dict[str, Any]] = field(default_factory=list)
    #: A picture of missing rates for each of site, period and fold: predictors as `rows`, levels as `columns`.
    missingness: list[dict[str, Any]] = field(default_factory=list)

    def count(self, severity: Severity) -> int:
        return sum(finding.severity is severity for finding in self.findings)

    def as_json(self) -> dict[str, Any]:
        return {
            "rows": self.rows,
            "claim": self.claim,
            "task": self.task,
            "summary": {severity.value: self.count(severity) for severity in Severity},
            "columns": self.columns,
            "findings": [finding.as_json() for finding in self.findings],
            "passed": self.passed,
            "not_checked": [asdict(entry) for entry in self.not_checked],
            "crashed": self.crashed,
            "ranking": self.ranking,
            "missingness": self.missingness,
        }
