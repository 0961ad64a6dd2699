"""What an audit is made from, and so whether the latest one still holds."""

from typing import Any

from audit.models import Audit
from predictors import register
from registry.core.hashing import checksum
from registry.core.roles import HeaderIndex
from registry.experiments.models import Experiment
from registry.folds.registries import latest_registry
from registry.seal.columns import Marks
from registry.tables.models import TableVersion
from registry.tables.versions import current_version


def inputs_of(experiment: Experiment, version: TableVersion) -> dict[str, Any]:
    card, contract, folds = experiment.task_card(), experiment.contract(), latest_registry(experiment)
    return {
        "table": version.recipe_checksum,
        "folds": folds.checksum if folds else None,
        "claim": card.claim,
        "protects": protected_columns(version, card.protects)[0],
        "cutoff": card.cutoff,
        "horizon": card.horizon,
        "buffer": card.buffer,
        "task": contract.type,
        "positive_class": contract.positive_class,
        "target_range": [contract.minimum, contract.maximum],
        "missing_codes": contract.missing_codes,
        "reasons": experiment.reasons,
        "labels": list(filter(Marks.of(experiment).is_label, version.headers)),
        "predictors": register.audit_inputs(experiment),
    }


def protected_columns(version: TableVersion, named: list[str]) -> tuple[list[str], list[str]]:
    """Those of the names that are open columns of the table, as it spells them; and those that are not."""
    index = HeaderIndex(version.roles.open_columns)
    found = {name: index.find(name) for name in named}
    return list(filter(None, found.values())), [name for name, column in found.items() if not column]


def latest_audit(experiment: Experiment) -> Audit | None:
    return experiment.audits.last()


def current_audit(experiment: Experiment) -> Audit | None:
    latest, version = latest_audit(experiment), current_version(experiment)
    is_current = latest and version and latest.inputs_checksum == checksum(inputs_of(experiment, version))
    return latest if is_current else None
