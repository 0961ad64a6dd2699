"""The report as text."""

import textwrap
from collections.abc import Iterator
from itertools import groupby

import click

from audit.checks import CHECKS, Finding, Report, Severity
from audit.reports.summary import headline, listed_rows
from registry.core.phrases import counted

COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.NOTE: "cyan"}
#: Findings shown for each check, and predictors in the ranking. JSON has them all.
MOST_SHOWN = 10


def as_text(report: Report, name: str, width: int = 100) -> str:
    """With colour codes, which `click.echo` drops when the output is not a terminal."""
    size = f"{counted(report.rows)}, {counted(len(report.columns), 'column')}"
    sections = [
        [click.style(_printable(name), bold=True) + f": {size}, claim {report.claim}"],
        *(
            _findings(list(same), report, width)
            for _, same in groupby(report.findings, lambda each: (each.severity, each.check))
        ),
        _ranking(report),
        _missingness(report, width),
        _unchecked(report, width),
        [click.style(headline(report), bold=True)],
    ]
    return "\n\n".join(filter(None, map("\n".join, sections)))


def _findings(findings: list[Finding], report: Report, width: int) -> Iterator[str]:
    check, severity = CHECKS[findings[0].check], findings[0].severity
    yield f"{click.style(severity.upper(), fg=COLOURS[severity], bold=True)} {check.title} [{check.name}]"
    for finding in findings[:MOST_SHOWN]:
        yield _wrapped(finding.message, width)
        if finding.examples:
            yield _wrapped(f"Such as: {'; '.join(finding.examples)}", width, indent=4)
        if len(finding.rows):
            yield _wrapped(f"Rows: {listed_rows(finding, report)}", width, indent=4)
    if len(findings) > MOST_SHOWN:
        yield f"  And {len(findings) - MOST_SHOWN:,} more like these, which --format json lists."
    yield click.style(_wrapped(f"Why it matters: {check.harm}", width), dim=True)
    yield _wrapped(f"What to do: {check.repair}", width)


def _ranking(report: Report) -> Iterator[str]:
    if report.ranking:
        yield click.style("Share of the target that each predictor explains alone", bold=True)
    for entry in report.ranking[:MOST_SHOWN]:
        yield f"  {entry['strength']:4.0%}  {_printable(entry['column'])}"


def _missingness(report: Report, width: int) -> Iterator[str]:
    for table in report.missingness:
        yield click.style(f"{table['title']}, least to most", bold=True)
        for name, rates in list(zip(table["rows"], table["values"], strict=True))[:MOST_SHOWN]:
            yield _wrapped(f"{min(rates):4.0%} to {max(rates):4.0%}  {name}", width)


def _unchecked(report: Report, width: int) -> Iterator[str]:
    if report.not_checked or report.crashed:
        yield click.style("Not checked", bold=True)
    for entry in report.not_checked:
        yield _wrapped(f"{entry.check} needs {entry.needs}", width)
    for name in report.crashed:
        yield click.style(f"  {name} crashed, so it has not passed", fg="red")


def _wrapped(text: str, width: int, indent: int = 2) -> str:
    return textwrap.fill(_printable(text), width, initial_indent=" " * indent, subsequent_indent=" " * (indent + 2))


def _printable(text: str) -> str:
    """A header or cell must not be able to send the terminal commands."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
