"""Which warnings an acceptance covers."""

from collections.abc import Iterable

import numpy as np

from audit.models import Acceptance, Finding
from registry.tables.selections import keys_of


def covers(acceptance: Acceptance, finding: Finding) -> bool:
    """An acceptance lapses when its finding gains rows or columns."""
    return (
        (finding.check_name, finding.severity) == (acceptance.check_name, "warning")
        and set(finding.columns) <= set(acceptance.columns)
        and finding.count <= acceptance.count
        and (finding.rows == acceptance.rows or bool(np.isin(keys_of(finding.rows), keys_of(acceptance.rows)).all()))
    )


def carry_over(acceptances: Iterable[Acceptance], findings: Iterable[Finding]) -> None:
    """Mark the findings that are covered. The caller saves them."""
    acceptances = list(acceptances)
    for finding in findings:
        finding.acceptance = next((acceptance for acceptance in acceptances if covers(acceptance, finding)), None)
