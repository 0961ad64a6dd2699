"""Every finding that was ever raised, with what became of it."""

from collections import defaultdict

import numpy as np

from audit.actions import identity
from audit.models import Finding
from audit.status import latest_audit
from registry.core.writing import csv_bytes
from registry.experiments.models import Experiment
from registry.tables.models import Action, Decision
from registry.tables.selections import keys_of

HEADER = [
    "check",
    "severity",
    "columns",
    "count",
    "message",
    "first_audit",
    "last_audit",
    "outcome",
    "decisions",
    "reason",
]


def findings_csv(experiment: Experiment, anonymous: bool = False) -> bytes:
    """Messages quote no cell. What people typed might, so an anonymous file leaves that out."""
    latest, histories = latest_audit(experiment), defaultdict(list)
    raised = Finding.objects.filter(audit__experiment=experiment).select_related("audit", "acceptance")
    for finding in raised.defer("audit__report").order_by("audit__number", "number"):
        histories[identity(finding)].append(finding)
    decisions = [(decision, keys_of(decision.rows)) for decision in experiment.decisions.all()]
    lines = []
    for history in histories.values():
        first, last = history[0], history[-1]
        rows = np.concatenate([keys_of(finding.rows) for finding in history])
        related = [decision for decision, keys in decisions if _concerns(decision, keys, last, rows)]
        reasons = [last.acceptance.reason] if last.acceptance else [decision.evidence for decision in related]
        lines.append(
            [
                *(last.check_name, last.severity, ", ".join(last.columns), last.count, last.content["message"]),
                *(first.audit.number, last.audit.number, _outcome(last, still_raised=last.audit == latest)),
                "; ".join(f"{decision.number}: {decision.action} {decision.reason}".strip() for decision in related),
                "" if anonymous else " / ".join(reasons),
            ]
        )
    return csv_bytes(HEADER, lines)


def _concerns(decision: Decision, keys: np.ndarray, finding: Finding, rows: np.ndarray) -> bool:
    return decision.column in finding.columns if decision.action == Action.RECODE else bool(np.isin(keys, rows).any())


def _outcome(finding: Finding, *, still_raised: bool) -> str:
    if not still_raised:
        return "no longer raised"
    if finding.acceptance_id:
        return "accepted"
    return "noted" if finding.severity == "note" else "open"
