"""The parts that a plan pins, each as plain JSON with its checksum. None holds a row or a person's name."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from django.db import models

from audit.status import latest_audit
from predictors import register
from predictors.models import Entry, FeatureSet
from registry.core.hashing import checksum
from registry.core.splitting.reservation import BY_FRACTION
from registry.experiments.models import Experiment, TargetContract, TaskCard
from registry.experiments.versions import Version
from registry.folds.registries import latest_registry
from registry.plans.drafts import current_draft
from registry.plans.models import PlanDraft, PlanVersion
from registry.seal.rounds import current_round
from registry.tables import versions
from registry.tables.layout import Layout
from registry.tables.models import Purpose, TableVersion

Parts = dict[str, Any]

_DOCUMENTS: dict[str, type[Version]] = {"task_card": TaskCard, "contract": TargetContract, "choices": PlanDraft}
_FOLD_SETTINGS = ("seed", "protect", "buffer", "gap", "cutoff")


def gather(experiment: Experiment) -> Parts:
    """Every part as it stands today. One that does not exist yet is None."""
    return {
        "task_card": _document(experiment.task_card()),
        "contract": _document(experiment.contract()),
        "choices": _document(current_draft(experiment)),
        "register": register.snapshot(experiment),
        "table": _table(experiment),
        "final_test": _final_test(experiment),
        "folds": _folds(experiment),
        "audit": audit_of(experiment),
    }


def has_same_rows(plan: PlanVersion) -> bool:
    """Whether today's table is the pinned one, but for a promised test or its labels having been supplied."""
    experiment, pinned = plan.experiment, plan.table_version
    then, now = pinned.recipe, versions.recipe_for(experiment, versions.current_layout(experiment))
    supplied = list(versions.supplements(pinned).values_list("purpose", flat=True))
    placed = now["sides"]["placements"][len(then["sides"]["placements"]) :]
    return (
        all(then[name] == now[name] for name in ("decisions", "blind", "maturity"))
        and then["sides"]["spent"] == now["sides"]["spent"]
        and experiment.setups.filter(number__gt=pinned.setup.number).count() == len(supplied)
        and len(placed) <= supplied.count(Purpose.TEST)
        and all(round_number == plan.round.number for _, round_number in placed)
    )


def substance(parts: Parts) -> Parts:
    """The parts without their prose or version numbers: all that could change a score, or what it is a score of."""
    kept = {name: _without(parts[name]["content"], _prose_fields(model)) for name, model in _DOCUMENTS.items()}
    entries = [
        _without(entry, _prose_fields(Entry) | {"version", "checksum"}) for entry in parts["register"]["entries"]
    ]
    made = {name: parts[name] and _without(parts[name], {"version"}) for name in ("table", "final_test", "folds")}
    sets = [_without(chosen, _prose_fields(FeatureSet)) for chosen in parts["register"]["feature_sets"]]
    return kept | made | {"entries": entries, "feature_sets": sets}


def _prose_fields(model: type[Version]) -> set[str]:
    return {field.name for field in model._meta.fields if isinstance(field, models.TextField)}


def _without(mapping: Mapping[str, Any], names: set[str]) -> dict[str, Any]:
    return {name: value for name, value in mapping.items() if name not in names}


def _document(document: Version) -> dict[str, Any]:
    return {"version": document.number, "checksum": checksum(document.content()), "content": document.content()}


def _table(experiment: Experiment) -> dict[str, Any] | None:
    if not (table := versions.latest_version(experiment)):
        return None
    layout = Layout.from_json(table.setup.layout)
    return {
        "version": table.number,
        "checksum": table.file,
        "sources": [part.sha256 for part in (*layout.parts, *layout.joins, *layout.fills)],
        "roles": table.role_names,
        "derivation": layout.derivation_rule,
        "decisions": table.recipe["decisions"],
        "rows": _row_counts(table),
    }


def _row_counts(table: TableVersion) -> dict[str, Any]:
    """A reason that is not on the experiment's list is somebody's cell, so it is not quoted."""
    excluded, listed = Counter[str](), table.experiment.reasons
    for reason, count in table.reconciliation["excluded"].items():
        excluded[reason if reason in listed else "other"] += count
    sides = {name: table.reconciliation[name] for name in ("source_rows", "development", "test", "unassigned")}
    return sides | {"excluded": dict(excluded)}


def _final_test(experiment: Experiment) -> dict[str, Any] | None:
    if not (round := current_round(experiment)).is_arranged:
        return None
    placements = list(round.placements.values_list("file", "test"))
    # A design also lists the units that it held out, and those are cells.
    by_chance = ("fraction", "seed", "stratified") if round.design.get("strategy") in BY_FRACTION else ()
    return {
        "round": round.number,
        "checksum": checksum([file for file, _ in placements]),
        "rows": sum(rows for _, rows in placements),
        "design": {name: round.design.get(name) for name in ("strategy", "start", *by_chance)},
    }


def _folds(experiment: Experiment) -> dict[str, Any] | None:
    if not (folds := latest_registry(experiment)):
        return None
    design = {name: folds.design.get(name) for name in _FOLD_SETTINGS}
    return {"version": folds.number, "checksum": folds.checksum, "description": folds.description, "design": design}


def audit_of(experiment: Experiment) -> dict[str, Any] | None:
    if not (audit := latest_audit(experiment)):
        return None
    found = set(audit.findings.values_list("severity", "check_name"))
    checks = {level: sorted(name for at, name in found if at == level) for level in ("error", "warning", "note")}
    return {"version": audit.number, "checksum": audit.checksum, **checks, "passed": audit.report["passed"]}
