"""What each fold holds, as JSON."""

from typing import Any

import numpy as np
import pyarrow as pa

from registry.core.arrays import tally
from registry.core.claims import Task
from registry.core.modelling import infer_task
from registry.core.roles import Roles
from registry.core.splitting.assignment import Assignment, Drop
from registry.core.splitting.design import FoldDesign
from registry.core.splitting.folds import Folds
from registry.core.splitting.rows import BLOCK, Rows
from registry.core.splitting.strategies import STRATEGIES

MOST_CLASSES_SHOWN = 8


def summarise(folds: Folds, table: pa.Table, roles: Roles, *, task: Task | None = None) -> dict[str, Any]:
    """Rows, units, classes and dropped rows for each outer split of the table that the folds were drawn on."""
    rows = Rows(table, roles, folds.design, task or infer_task(table[roles.target])).with_blocks()
    return {
        "design": folds.design.as_json(),
        "rows": len(rows),
        "units": unit_counts(rows, np.ones(len(rows), dtype=bool)),
        "crossing": _crossing(rows, folds.repeats[0]) if folds.design.strategy == "imported" else [],
        "folds": [
            {"name": folds.name(repeat, name), "repeat": repeat + 1, **_fold(rows, assignment, fold)}
            for repeat, assignment in enumerate(folds.repeats)
            for fold, name in enumerate(assignment.names)
        ],
    }


def describe(summary: dict[str, Any]) -> str:
    """The design in a few words, none of them from the table."""
    design = FoldDesign.from_json(summary["design"])
    count = len(summary["folds"]) // design.repeats
    parts = [
        STRATEGIES[design.strategy].title,
        f"{count} folds" if count > 1 else "",
        f"repeated {design.repeats} times" if design.repeats > 1 else "",
        f"{design.inner_folds} inner folds" if design.inner_folds else "",
        f"blocks of side {design.block_size:,g}" if design.block_size else "",
        f"a buffer of {design.buffer:,g}" if design.buffer else "",
        f"a gap of {design.gap:,g}" if design.gap else "",
        "mixed rows dropped" if design.crossed else "",
    ]
    return "; ".join(filter(None, parts))


def summary_grid(summary: dict[str, Any]) -> list[list[str]]:
    """The summary as a header and a line for each fold. Units and classes are those that the fold validates."""
    folds = summary["folds"]
    classes = folds[0]["classes"] if len(folds[0]["classes"]) <= MOST_CLASSES_SHOWN else {}
    reasons = [reason for reason in Drop if any(reason in fold["dropped"] for fold in folds)]
    columns = [
        *((f"Distinct {name}", "units", name) for name in summary["units"]),
        *((f"Class {name}", "classes", name) for name in classes),
        *((f"Dropped: {reason.replace('_', ' ')}", "dropped", reason) for reason in reasons),
    ]
    counts = ([it["train"], it["validation"], *(it[part].get(key, 0) for _, part, key in columns)] for it in folds)
    lines = ([fold["name"], *(f"{count:,}" for count in line)] for fold, line in zip(folds, counts, strict=True))
    return [["Fold", "Training", "Validation", *(title for title, _, _ in columns)], *lines]


def unit_counts(rows: Rows, among: np.ndarray) -> dict[str, int]:
    """For each protected column, how many of its values these rows have."""
    names = ["blocks" if name == BLOCK else name for name in rows.design.protected_columns(rows.roles)]
    return {name: units.count_in(among) for name, units in zip(names, rows.protected, strict=True)}


def _crossing(rows: Rows, assignment: Assignment) -> list[str]:
    """The protected columns with a value that one fold both trains on and validates. Drawn folds have none."""
    folds = range(len(assignment.names))
    return [
        name
        for name, units in zip(unit_counts(rows, assignment.codes >= 0), rows.protected, strict=True)
        if any((units.touched_by(held) & train).any() for train, held in map(assignment.masks, folds))
    ]


def _fold(rows: Rows, assignment: Assignment, fold: int) -> dict[str, Any]:
    train, validation = assignment.masks(fold)
    counts = tally(rows.classes[validation], len(rows.class_names))
    return {
        "train": int(train.sum()),
        "validation": int(validation.sum()),
        "units": unit_counts(rows, validation),
        "classes": dict(zip(rows.class_names, counts.tolist(), strict=True)),
        "dropped": {str(reason): len(positions) for reason, positions in assignment.dropped.get(fold, {}).items()},
    }
