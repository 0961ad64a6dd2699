"""Drawing folds on a table version's development rows."""

from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from registry.core import splitting
from registry.core.modelling import infer_task
from registry.core.roles import HeaderIndex
from registry.core.table import ID
from registry.folds.proposing import Declared, Given
from registry.folds.sketching import sketch_folds
from registry.seal import rows
from registry.seal.files import shelf


@dataclass(frozen=True)
class Division:
    folds: splitting.Folds
    table: pa.Table
    summary: dict[str, Any]
    sketch: str


def divide(declared: Declared, given: Given, listing: str | None = None) -> Division:
    """`listing` is the checksum of an uploaded fold file."""
    roles = declared.roles
    table = rows.development(declared.version.file, columns_for(declared, declared.folds(given)) if roles.id else None)
    if listing:
        table = splitting.with_fold_file(table, shelf.read_table(listing))
    task = declared.task or infer_task(table[roles.target])
    design = declared.folds({"cutoff": declared.fit_cutoff(), **given}, task)
    # Generated IDs differ from one experiment to the next, and must not settle the order of equal rows.
    folds = splitting.make_folds(table.drop_columns(ID), roles, design, task=task)
    summary = splitting.summarise(folds, table, roles, task=task)
    return Division(folds, table, summary, sketch_folds(folds, table, roles))


def columns_for(declared: Declared, design: splitting.FoldDesign) -> list[str]:
    """All that the design reads of a table that has IDs."""
    index, roles = HeaderIndex(declared.version.headers), declared.roles
    named = [index.require(name, "protect") for name in design.protect or ()]
    named += [index.require(design.column, "column")] if design.column else []
    return [*roles.open_columns, *roles.columns("target", "label_time"), *named]
