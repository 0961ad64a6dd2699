"""Trying a change to the table's layout. Only one that builds is ever recorded."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from registry.core.arrays import from_numpy
from registry.core.errors import InputError
from registry.core.modelling import as_modelling_table
from registry.core.reading import sheet_names
from registry.core.roles import Roles
from registry.core.table import EXCLUDED, KEY, Side, has, headers
from registry.experiments.models import Experiment
from registry.experiments.refusals import Locked, enforce
from registry.seal import sides
from registry.seal.files import shelf
from registry.seal.rounds import current_round, why_not_reserve
from registry.seal.whole import vault
from registry.tables import versions
from registry.tables.building import matching, storing
from registry.tables.building.arranging import arrange
from registry.tables.building.assembling import Assembly, assemble
from registry.tables.building.reading import Reader
from registry.tables.layout import Layout, Part
from registry.tables.models import Purpose, Source


@dataclass
class Trial:
    before: Layout
    layout: Layout
    source: Source | None
    #: The version that it makes; none where the sides are about to change.
    written: storing.Written | None = None
    #: For a test that comes as a file of its own.
    placement: sides.Draft | None = None
    excluded_in_file: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))


def list_sheets(source: Source) -> list[str]:
    """The file is checked against its checksum when its rows are read, a moment later."""
    return sheet_names(vault.path(source.sha256, verify=False))


def inspect(source: Source) -> None:
    """Fill in the source's headers, types and number of rows. The caller saves it."""
    _note_shape(source, Reader().read(Part.of(source)))


def attempt(
    experiment: Experiment, source: Source | None, wanted: Mapping[str, Any], progress: storing.Progress
) -> Trial:
    before, reader = versions.current_layout(experiment), Reader()
    trial = Trial(before, arrange(experiment, before, source, wanted, reader), source)
    if trial.layout == before:
        return trial
    progress(0.1, "Reading the file")
    if source and source.purpose in (Purpose.TABLE, Purpose.ROWS, Purpose.TEST):
        _give_keys(experiment, trial, source, reader)
    progress(0.5, "Building the table")
    recipe = versions.recipe_for(experiment, trial.layout)
    assembly = assemble(experiment, recipe, reader)
    if not source or source.purpose == Purpose.TABLE:
        _keep_joined_labels_sealed(experiment, before, assembly, reader)
    trial.excluded_in_file = _excluded_in_file(trial.layout, reader)
    if source and source.purpose in (Purpose.LOOKUP, Purpose.LABELS):
        _note_shape(source, reader.already_read(source))
        source.report = assembly.reports[str(source.id)]
        if source.report.get("labels_filled") == 0:
            raise InputError("No test row that is waiting for a label has its ID in this file, so nothing was filled.")
    if source and source.purpose == Purpose.TEST:
        trial.placement = _draft_test(experiment, assembly, before)
    else:
        progress(0.7, "Saving the table")
        trial.written = storing.write(experiment, recipe, assembly, source)
    return trial


def _give_keys(experiment: Experiment, trial: Trial, source: Source, reader: Reader) -> None:
    before, layout = trial.before, trial.layout
    *others, part = layout.parts
    rows = reader.rows(part, layout.roles)
    _note_shape(source, rows)
    if source.purpose != Purpose.TABLE or not before.parts:
        trial.layout = replace(layout, next_key=before.next_key + rows.num_rows)
        source.report = {"rows_added": rows.num_rows} if before.parts else {}
        return
    inherited = matching.inherit(experiment, reader.stacked(before), before, rows, layout.roles)
    part = replace(part, keys_file=shelf.keep_table(pa.table({KEY: from_numpy(inherited.keys)})))
    next_key = max(before.next_key, int(inherited.keys.max()) + 1)
    trial.layout = replace(layout, parts=(*others, part), next_key=next_key, retired=inherited.retired)
    source.report = inherited.changes


def _keep_joined_labels_sealed(experiment: Experiment, before: Layout, assembly: Assembly, reader: Reader) -> None:
    """A joined label is known to be the test's only while a test row takes it. Let go, any row could be given it."""
    if not (assembly.test_records and experiment.placements.filter(test__gt=0).exists()):
        return
    held = assemble(experiment, versions.recipe_for(experiment, before), reader).test_records
    if any(not np.isin(held.get(source, []), kept).all() for source, kept in assembly.test_records.items()):
        raise Locked(
            "Test rows take their labels from a joined file, and this change drops some of them or alters their "
            "keys, which would free those labels for other rows. Keep the rows as they are, and exclude them instead."
        )


def _draft_test(experiment: Experiment, assembly: Assembly, before: Layout) -> sides.Draft:
    """The new rows are the test. If this is the first reservation, the rows already here become development."""
    enforce(why_not_reserve(experiment))
    others = Side.UNASSIGNED if current_round(experiment).is_arranged else Side.DEVELOPMENT
    return sides.draft(
        experiment, assembly.table, np.where(assembly.table[KEY].to_numpy() >= before.next_key, Side.TEST, others)
    )


def _excluded_in_file(layout: Layout, reader: Reader) -> np.ndarray:
    rows, roles = reader.stacked(layout), layout.roles
    if not (roles.excluded and has(rows, roles.excluded)):
        return np.zeros(0, np.int64)
    flagged = as_modelling_table(rows, Roles(target=roles.target, excluded=roles.excluded), with_ids=False)
    return rows[KEY].filter(flagged[EXCLUDED]).to_numpy()


def _note_shape(source: Source, table: pa.Table) -> None:
    blank = {name: table[name].null_count == table.num_rows for name in headers(table)}
    source.columns = [column | {"blank": blank[column["name"]]} for column in storing.describe(table)]
    source.rows = table.num_rows
