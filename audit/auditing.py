"""Running the engine on an experiment's table. It sees whole rows here, and is told which of them are sealed."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa

from audit.checks import FINAL_TEST, Design, Registered, Report, run_audit
from audit.models import Finding
from registry.core.arrays import flags, from_numpy, missing
from registry.core.cells import parse_instant
from registry.core.claims import Claim, Task
from registry.core.modelling import marked_sides
from registry.core.table import EXCLUDED, FOLD, ID, KEY, SIDE, Kind, Side, with_column
from registry.folds.registries import audit_overlay, latest_registry
from registry.seal import whole
from registry.tables import selections
from registry.tables.layout import Layout
from registry.tables.models import Purpose, TableVersion


def examine(
    version: TableVersion, inputs: dict[str, Any], progress: Callable[[float, str], None]
) -> tuple[dict[str, Any], list[Finding]]:
    """The report, and its findings ready to be saved."""
    table, roles = whole.read(version.file), version.roles
    sealed = table[SIDE].to_numpy() != Side.DEVELOPMENT
    withheld: dict[str, np.ndarray] = {}
    if not version.recipe["sides"]["placements"]:
        # Nothing is reserved yet, so the only boundary is the one that the file itself draws.
        table = with_column(table, SIDE, from_numpy(marked_sides(table, roles)))
    if registry := latest_registry(version.experiment):
        overlay = audit_overlay(registry, table)
        table, withheld = with_column(table, FOLD, overlay.fold), overlay.withheld | {FINAL_TEST: overlay.late}
    design = _design(version, inputs, table, sealed=sealed, withheld=withheld)
    report = run_audit(table if roles.id else table.drop_columns(ID), roles, design, progress=progress)
    return report.as_json(), _findings(report, table[KEY].to_numpy())


def _design(version: TableVersion, inputs: dict[str, Any], table: pa.Table, **more: Any) -> Design:
    layout, declared = Layout.from_json(version.recipe["layout"]), inputs["predictors"]
    ranges = declared["ranges"] | {version.roles.target: inputs["target_range"]}
    entries = declared["register"]
    return Design(
        claim=Claim(inputs["claim"]),
        protects=inputs["protects"] or None,
        task=Task(inputs["task"]) if inputs["task"] else None,
        positive_class=inputs["positive_class"] or None,
        cutoff=_cutoff(version, inputs["cutoff"]),
        horizon=inputs["horizon"],
        buffer=inputs["buffer"] or None,
        reasons=inputs["reasons"],
        ranges={column: (low, high) for column, (low, high) in ranges.items() if (low, high) != (None, None)},
        missing_codes=inputs["missing_codes"],
        label_columns=inputs["labels"],
        pending_targets=_awaits_labels(table, layout),
        derivation=layout.derivation,
        register=None if entries is None else {column: Registered(**entry) for column, entry in entries.items()},
        feature_columns=declared["feature_columns"],
        **more,
    )


def _cutoff(version: TableVersion, text: str) -> float | None:
    times = version.roles.columns("label_time", "date")
    return parse_instant(text, Kind(version.types[times[0]]) if times else None) if text else None


def _awaits_labels(table: pa.Table, layout: Layout) -> bool:
    """A few blank targets in a test are defects. A test with none yet, or one that came on its own, is pending."""
    in_test = (table[SIDE].to_numpy() == Side.TEST) & ~flags(table[EXCLUDED])
    supplied = layout.fills or any(part.purpose == Purpose.TEST for part in layout.parts)
    return bool(supplied or missing(table[layout.roles.target])[in_test].all())


def _findings(report: Report, keys: np.ndarray) -> list[Finding]:
    findings = []
    for number, found in enumerate(report.findings, start=1):
        content = found.as_json()
        own = {name: content.pop(name) for name in ("severity", "columns", "count")}
        rows = selections.keep(keys[found.rows])
        findings.append(Finding(number=number, check_name=content.pop("check"), rows=rows, content=content, **own))
    return findings
