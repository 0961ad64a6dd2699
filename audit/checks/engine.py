"""Runs every check on a table."""

import logging
import os
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from audit.checks.check import Check, Family, Fault, NeedsError, Severity
from audit.checks.design import Design
from audit.checks.missingness import missingness_tables
from audit.checks.report import Finding, NotChecked, Report
from audit.checks.sealing import divide
from audit.checks.subject import Predictors, Subject
from registry.core.roles import Roles

#: Called with the share of the work that is done, and what was just finished.
Progress = Callable[[float, str], None]

#: Of one check's findings, only the first so many keep a picture.
MOST_PICTURES = 5
#: NumPy lets go of the interpreter lock only for long arrays, and each thread holds its own working copies.
ROWS_FOR_THREADS, MOST_THREADS = 50_000, 4

logger = logging.getLogger(__name__)


@dataclass
class Outcome:
    check: str
    findings: list[Finding] = field(default_factory=list)
    needs: str | None = None
    crashed: bool = False


def run_audit(
    table: pa.Table,
    roles: Roles,
    design: Design | None = None,
    *,
    only: Family | str | None = None,
    progress: Progress | None = None,
) -> Report:
    """Audit a modelling table with every check, or with one family's."""
    subject, predictors = divide(table, roles, design or Design())
    families = [family for family in Family if only in (None, family)]
    checks = [check for family in families for check in family.checks]
    outcomes = _run_all(checks, subject, predictors, progress)
    findings = [finding for outcome in outcomes for finding in outcome.findings]
    crashed = [outcome.check for outcome in outcomes if outcome.crashed]
    ranking = _extra("ranking", _ranking, subject, crashed) if Family.LEAKAGE in families else []
    missingness = (
        _extra("missingness-tables", missingness_tables, subject, crashed) if Family.DEPENDENCE in families else []
    )
    return Report(
        rows=len(table),
        claim=subject.claim.value,
        task=subject.task.value if subject.task else None,
        columns=[_describe(table, name, subject) for name in subject.outline.kinds],
        findings=sorted(findings, key=lambda finding: list(Severity).index(finding.severity)),
        passed=[outcome.check for outcome in outcomes if not (outcome.findings or outcome.needs or outcome.crashed)],
        not_checked=[NotChecked(outcome.check, outcome.needs) for outcome in outcomes if outcome.needs],
        crashed=crashed,
        ranking=ranking,
        missingness=missingness,
    )


def _run_all(checks: list[Check], subject: Subject, predictors: Predictors, progress: Progress | None) -> list[Outcome]:
    threads = min(os.cpu_count() or 1, MOST_THREADS) if len(subject.outline) >= ROWS_FOR_THREADS else 1
    outcomes = []
    with ThreadPoolExecutor(threads) as pool:
        # Many checks begin by waiting for these, so they are shared out first. A failure recurs in its check.
        for name in subject.predictors if threads > 1 else ():
            pool.submit(lambda name: subject.visible[name].collision, name)
        for outcome in pool.map(lambda check: _run(check, subject, predictors), checks):
            outcomes.append(outcome)
            if progress:
                progress(len(outcomes) / len(checks), outcome.check)
    return outcomes


def _run(check: Check, subject: Subject, predictors: Predictors) -> Outcome:
    outcome = Outcome(check.name)
    try:
        with np.errstate(all="ignore"):
            for fault in check.find(subject, predictors) if check.compares_sealed else check.find(subject):
                outcome.findings.append(_finding(check, fault, drawn=len(outcome.findings) < MOST_PICTURES))
    except NeedsError as lack:
        outcome.needs = str(lack)
    except Exception as error:
        outcome.crashed = True
        _log_crash(check.name, error)
    return outcome


def _finding(check: Check, fault: Fault, *, drawn: bool) -> Finding:
    if check.compares_sealed:
        fault = replace(fault, examples=(), details={}, picture=None)
    settled: dict[str, Any] = {
        "severity": fault.severity or check.severity,
        "count": int(len(fault.rows) if fault.count is None else fault.count),
        "picture": fault.picture if drawn else None,
    }
    return Finding(check=check.name, **vars(fault) | settled)


def _extra(name: str, make: Callable[[Subject], list[Any]], subject: Subject, crashed: list[str]) -> list[Any]:
    """A part of the report that is no check. If it crashes, its name joins `crashed`."""
    try:
        with np.errstate(all="ignore"):
            return make(subject)
    except NeedsError:
        return []
    except Exception as error:
        crashed.append(name)
        _log_crash(name, error)
        return []


def _log_crash(name: str, error: Exception) -> None:
    """The error's own text is left out, because a library may quote a sealed cell in it."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    logger.error("%s crashed with %s at %s:%s", name, type(error).__name__, place.filename, place.lineno)


def _ranking(subject: Subject) -> list[dict[str, Any]]:
    ranked = [{"column": name, "strength": round(value, 3)} for name, value in subject.strengths.items()]
    return sorted(ranked, key=lambda entry: -entry["strength"])


def _describe(table: pa.Table, name: str, subject: Subject) -> dict[str, Any]:
    kind = subject.outline.kinds[name]
    return {"name": name, "role": subject.roles.role_of(name), "type": kind.value, "missing": table[name].null_count}
