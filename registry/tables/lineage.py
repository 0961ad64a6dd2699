"""Where one row came from, and what was decided about it."""

from dataclasses import dataclass

import numpy as np
from django.http import Http404

from registry.seal import rows
from registry.seal.files import shelf
from registry.tables import display, selections
from registry.tables.layout import Layout
from registry.tables.models import Action, Decision, Source, TableVersion


@dataclass(frozen=True)
class Lineage:
    row: display.Row
    source: Source
    #: Its place among that source's data rows, from 1.
    position: int
    decisions: list[Decision]


def trace(version: TableVersion, key: int) -> Lineage:
    table = rows.picked(version.experiment, version.file, np.array([min(key, 2**62)]))
    if not table.num_rows:
        raise Http404
    (row,) = display.rows_of(version, table, version.headers)
    changed = {cell.column for cell in row.cells if cell.original is not None}
    made = version.experiment.decisions.select_related("review__proposal__author", "review__reviewer")
    decisions = [
        d for d in made if (d.column in changed if d.action == Action.RECODE else key in selections.keys_of(d.rows))
    ]
    return Lineage(row, *_origin(version, key), decisions)


def _origin(version: TableVersion, key: int) -> tuple[Source, int]:
    # Parts are in the order of their keys, so the row is in the last one that starts at or before it.
    parts = Layout.from_json(version.recipe["layout"]).parts
    part = next((part for part in reversed(parts[1:]) if part.first_key <= key), parts[0])
    if part.keys_file:
        position = int(np.flatnonzero(shelf.read_table(part.keys_file).column(0).to_numpy() == key)[0])
    else:
        position = key - part.first_key
    return Source.objects.get(id=part.source), position + 1
