from typing import Any

from django import template

from audit.status import latest_audit
from registry.core.roles import HeaderIndex
from registry.experiments.models import Experiment

register = template.Library()


@register.inclusion_tag("audit/column.html", takes_context=True)
def column_findings(context: template.Context, experiment: Experiment, column: str) -> dict[str, Any]:
    """A column's profile and findings, for a page of an app that the audit comes after."""
    audit = latest_audit(experiment)
    found = audit and HeaderIndex(audit.table_version.headers).find(column or "")
    naming = [key for key, names in audit.findings.values_list("id", "columns") if found in names] if audit else []
    findings = audit.findings.filter(id__in=naming) if audit else []
    return {"experiment": experiment, "may": context["may"], "audit": audit, "column": found, "findings": findings}
