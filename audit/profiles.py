"""One column's development rows, described for the form of its predictor."""

from typing import Any

from django.core.cache import caches

from audit.checks import profile_column
from registry.core.claims import Task
from registry.core.hashing import checksum
from registry.core.modelling import infer_task
from registry.seal import rows
from registry.tables.models import TableVersion

REMEMBERED_FOR = 24 * 3600


def profile(version: TableVersion, column: str) -> dict[str, Any] | None:
    """None until there are development rows."""
    if not version.reconciliation["development"]:
        return None
    declared = version.experiment.contract().type
    key = f"profile:{checksum([version.file, version.roles.target, column, declared])}"
    return caches["results"].get_or_set(key, lambda: _measure(version, column, declared), REMEMBERED_FOR)


def _measure(version: TableVersion, column: str, declared: str) -> dict[str, Any]:
    target = version.roles.target
    table = rows.development(version.file, [column, target])
    task = infer_task(table[target])
    # A declared regression cannot be honoured on a target that is text.
    return profile_column(table, column, target, Task(declared) if declared and declared != Task.REGRESSION else task)
