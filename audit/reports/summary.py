"""Sentences that the terminal and the HTML report share."""

from audit.checks import Finding, Report, Severity
from registry.core.phrases import counted

ROWS_LISTED = 12


def headline(report: Report) -> str:
    found = [counted(count, severity.value) for severity in Severity if (count := report.count(severity))]
    checks = [f"{counted(len(report.passed), 'check')} passed"]
    checks += [f"{len(report.not_checked)} could not run"] if report.not_checked else []
    checks += [f"{len(report.crashed)} crashed"] if report.crashed else []
    return f"{', '.join(found) or 'No findings'}. {', '.join(checks)}."


def listed_rows(finding: Finding, report: Report) -> str:
    if len(finding.rows) == report.rows > ROWS_LISTED:
        return "all"
    more = len(finding.rows) - ROWS_LISTED
    return ", ".join(str(row + 1) for row in finding.rows[:ROWS_LISTED]) + (f" and {more:,} more" if more > 0 else "")
