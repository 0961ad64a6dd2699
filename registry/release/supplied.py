"""Test rows and labels that came after the freeze, and so were not in the audit that the plan pins."""

from collections.abc import Iterator

import numpy as np
from django.urls import reverse

from audit.models import Finding
from audit.status import current_audit
from registry.core.arrays import numbers
from registry.core.table import KEY, SIDE, Side
from registry.experiments.steps import Blocker, Move
from registry.ledger.chain import entries
from registry.plans.models import PlanVersion
from registry.seal.models import State
from registry.seal.rows import open_cells
from registry.tables.models import TableVersion
from registry.tables.selections import keys_of
from registry.tables.versions import supplements


def audit_obstacles(plan: PlanVersion) -> Iterator[Blocker]:
    if not supplements(plan.table_version).exists():
        return
    audit, url = current_audit(plan.experiment), reverse("audit:findings", args=[plan.experiment_id])
    if audit is None:
        yield Blocker("What was supplied after the freeze has not been audited yet.", url, Move.FOLDLOCK)
        return
    if plan.round.state == State.SEALED and _has_unpinned_repairs(plan.table_version, audit.table_version):
        text = "The supplied test was audited with changes to the table that the plan does not pin. Amend the plan."
        yield Blocker(text, reverse("plans:plan", args=[plan.experiment_id]))
    if audit.report["crashed"]:
        yield Blocker("A check crashed on what was supplied after the freeze. Run the audit again.", url)
    if errors := list(audit.findings.errors()):
        table = open_cells(plan.experiment, audit.table_version.file)
        test_keys = table[KEY].to_numpy()[numbers(table[SIDE]) == Side.TEST]
        if checks := ", ".join(sorted({error.check_name for error in errors if _concerns(error, test_keys)})):
            yield Blocker(f"What was supplied after the freeze has audit errors ({checks}). Repair them.", url)


def _has_unpinned_repairs(pinned: TableVersion, audited: TableVersion) -> bool:
    """A release uses the pinned table, so an audit that is clean only thanks to a later change says nothing of it."""
    other_uploads = audited.setup.number - pinned.setup.number > supplements(pinned).count()
    built = entries(pinned.experiment_id).filter(kind="table.built", facts__version__in=[pinned.number, audited.number])
    return other_uploads or len({entry.facts["decisions_touching_test"] for entry in built}) > 1


def _concerns(error: Finding, test_keys: np.ndarray) -> bool:
    """An error about no row in particular concerns the test too, unless it is about the register's drafts."""
    keys = keys_of(error.rows)
    return bool(np.isin(keys, test_keys).any()) if len(keys) else error.content["family"] != "contracts"
