"""Findings as pages and the API show them."""

from typing import Any
from urllib.parse import urlencode

from django.urls import reverse

from audit.models import Audit, Finding
from audit.reports import pictures
from registry.tables import display, selections

#: The parts of a finding that may quote cells, and so are for those who may see rows.
QUOTING = ("examples", "details", "picture")
ROWS_SHOWN = 8
MOST_RECODES = 3

#: These rows are excluded already, so excluding them again only says why.
_GIVES_A_REASON = {("exclusion-without-reason", "exclude"), ("uncontrolled-reason", "exclude")}
_PAGES = {
    "roles": ("Change the roles", "tables:roles"),
    "folds": ("Save other folds", "folds:design"),
    "reserve": ("See the final test", "folds:folds"),
    "register": ("Open the register", "predictors:register"),
    "contract": ("Open the target contract", "experiments:contract"),
}


def report_json(audit: Audit, *, with_cells: bool) -> dict[str, Any]:
    findings = [finding_json(finding, with_cells=with_cells) for finding in audit.findings.all()]
    numbers = {"number": audit.number, "table_version": audit.table_version.number}
    return audit.report | numbers | {"findings": findings} | ({} if with_cells else {"missingness": []})


def finding_json(finding: Finding, *, with_cells: bool) -> dict[str, Any]:
    return {
        "number": finding.number,
        "check": finding.check_name,
        "severity": finding.severity,
        "count": finding.count,
        "columns": finding.columns,
        **{name: part for name, part in finding.content.items() if with_cells or name not in QUOTING},
        "selection": selections.token(finding.rows),
        "accepted": finding.acceptance_id is not None,
    }


def evidence(finding: Finding, may: dict[str, bool]) -> dict[str, Any]:
    """The finding's picture and its first rows."""
    if not may["read_rows"]:
        return {}
    shown: dict[str, Any] = {"chart": pictures.draw(picture)} if (picture := finding.content["picture"]) else {}
    if finding.rows["count"]:
        keys, version = selections.keys_of(finding.rows), finding.audit.table_version
        shown["sheet"] = display.picked_rows(version, keys, at_fault=finding.columns[:5], most=ROWS_SHOWN)
        shown["selection"] = selections.token(finding.rows)
    return shown


def remedies(finding: Finding) -> list[tuple[str, str]]:
    """A label and a link for each decision that would settle it, with what is known filled in."""
    experiment = finding.audit.experiment_id
    links = []
    for remedy in finding.content["remedies"]:
        if remedy in _PAGES:
            # Folds divide development rows, so the reservation comes first.
            needs_test = remedy == "folds" and not finding.audit.table_version.recipe["sides"]["placements"]
            label, page = ("Reserve the test, and draw new folds", "folds:reserve") if needs_test else _PAGES[remedy]
            links.append((label, reverse(page, args=[experiment]) + _query(finding, remedy)))
        elif remedy == "settle-duplicates":
            query = urlencode({"selection": selections.token(finding.rows)})
            links.append(("Settle these IDs", f"{reverse('tables:duplicates', args=[experiment])}?{query}"))
        elif remedy != "accept" and (remedy != "assign" or finding.audit.table_version.reconciliation["unassigned"]):
            page = reverse("tables:decide", args=[experiment, remedy])
            links += [(label, f"{page}?{urlencode(query)}") for label, query in _decisions(finding, remedy)]
    return links


def _query(finding: Finding, remedy: str) -> str:
    if remedy == "register" and len(finding.columns) == 1:
        return f"?{urlencode({'q': finding.columns[0]})}"
    return "?afresh" if remedy == "folds" else ""


def _decisions(finding: Finding, action: str) -> list[tuple[str, dict[str, str]]]:
    details, these = finding.content["details"], "this row" if finding.rows["count"] == 1 else "these rows"
    known = {"column": finding.columns[0]} if finding.columns else {}
    if action == "recode":
        changes = [(variant["old"], variant["new"]) for variant in details.get("variants", ())]
        changes += [(code, "") for code in details.get("codes", ())]
        links = [(f"Recode “{old}”", known | {"old": old, "value": new}) for old, new in changes[:MOST_RECODES]]
        return links or [("Recode a value", known)]
    if not finding.rows["count"]:
        return []
    label = {"exclude": f"Exclude {these}", "correct": "Correct the cell", "assign": f"Assign {these}"}[action]
    label = "Give the reason" if (finding.check_name, action) in _GIVES_A_REASON else label
    return [(label, known | {"selection": selections.token(finding.rows), "reason": details.get("reason", "")})]
