"""Keeping an assembled table as a version, and putting a version together again for its final test."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from registry.core.arrays import flags, from_numpy, missing
from registry.core.hashing import checksum
from registry.core.roles import HeaderIndex
from registry.core.table import EXCLUDED, KEY, Side, has, headers, kind_of
from registry.experiments.acting import Event, locked
from registry.experiments.models import Experiment
from registry.ledger.models import alias
from registry.seal import columns, sides, whole
from registry.seal.rounds import current_round
from registry.tables import counting, versions
from registry.tables.building.assembling import Assembly, assemble
from registry.tables.building.reading import Reader, keys_of_part
from registry.tables.layout import Layout
from registry.tables.models import Action, Purpose, Setup, Source, TableVersion
from registry.tables.selections import Positions, keys_of
from registry.tables.versions import Recipe

BUILT = Event("table.built", "built table version {version}, of {rows} rows")

ADDED_ROWS = (Purpose.ROWS, Purpose.TEST)

Progress = Callable[[float, str], None]


@dataclass(frozen=True)
class Written:
    """A version whose file is stored, waiting for the transaction that records it."""

    fields: dict[str, Any]
    facts: dict[str, Any]

    def record(self, setup: Setup) -> TableVersion:
        experiment, last = setup.experiment, versions.latest_version(setup.experiment)
        if last and last.recipe_checksum == self.fields["recipe_checksum"]:
            return last
        version = experiment.table_versions.create(number=last.number + 1 if last else 1, setup=setup, **self.fields)
        # A maturity window makes a column of label times that no layout names.
        columns.mark_labels(experiment, version.roles.columns("label_time"))
        rows = version.reconciliation["source_rows"]
        BUILT.record(experiment, None, version=version.number, checksum=version.file, rows=rows, **self.facts)
        return version


def ensure_version(experiment: Experiment, progress: Progress | None = None) -> TableVersion | None:
    """The current version, built now if it is missing. None if there is no table yet. For jobs only."""
    while not (version := versions.current_version(experiment)):
        if not (setup := versions.current_setup(experiment)):
            return None
        if progress:
            progress(0.05, "Building the table")
        layout = Layout.from_json(setup.layout)
        recipe = versions.recipe_for(experiment, layout)
        written = write(experiment, recipe, assemble(experiment, recipe, Reader()))
        with locked(experiment):
            # If its inputs changed meanwhile, this table is already out of date and the loop builds the next.
            if recipe == versions.recipe_for(experiment, versions.current_layout(experiment)):
                written.record(setup)
    return version


def write(experiment: Experiment, recipe: Recipe, assembly: Assembly, unsaved: Source | None = None) -> Written:
    """`unsaved` is the source that is being taken in, whose shape the database does not have yet."""
    table = assembly.table
    sources = {str(source.id): source for source in (*experiment.sources.all(), *filter(None, [unsaved]))}
    fields = {
        "recipe": recipe,
        "recipe_checksum": checksum(recipe),
        "file": whole.write(table),
        "role_names": assembly.roles.as_json(),
        "columns": describe(table),
        "reconciliation": counting.reconcile(table),
    }
    facts = {
        "decisions_touching_test": _decisions_touching_test(assembly),
        "test_label_uploaders": _test_label_uploaders(sources, Layout.from_json(recipe["layout"]), assembly),
    }
    return Written(fields, facts)


def describe(table: pa.Table) -> list[dict[str, str]]:
    return [{"name": name, "type": kind_of(table, name).value} for name in headers(table)]


def final_rows(version: TableVersion) -> pa.Table:
    """The included rows of a pinned version as its final test sees them: development, and the current round's test.

    Test rows and labels supplied since are added, and the recodes that waited are applied.
    """
    experiment, recipe = version.experiment, _with_supplements(version)
    if recipe == version.recipe:
        table = whole.read(version.file)
        placed = sides.resolve(recipe["sides"], table[KEY].to_numpy())
    else:
        assembly = assemble(experiment, recipe, Reader())
        table, placed = assembly.table, assembly.sides
    in_test = (placed.side == Side.TEST) & (placed.round == current_round(experiment).number)
    return table.filter(from_numpy((in_test | (placed.side == Side.DEVELOPMENT)) & ~flags(table[EXCLUDED])))


def _with_supplements(version: TableVersion) -> Recipe:
    layout, pinned = Layout.from_json(version.recipe["layout"]), version.recipe["sides"]
    placements = list(pinned["placements"])
    for source in versions.supplements(version).select_related("setup"):
        then = Layout.from_json(source.setup.layout)  # type: ignore[union-attr]
        if source.purpose == Purpose.TEST:
            layout = replace(layout, parts=(*layout.parts, then.parts[-1]))
            placements.append(source.report["placement"])
        else:
            layout = replace(layout, fills=(*layout.fills, then.fills[-1]))
    return version.recipe | {"layout": layout.as_json(), "sides": pinned | {"placements": placements}, "blind": []}


def _decisions_touching_test(assembly: Assembly) -> int:
    in_test = assembly.sides.round > 0
    if not (assembly.decisions and in_test.any()):
        return 0
    positions = Positions(assembly.table)
    return sum(
        d.action == Action.RECODE or bool(in_test[positions.of(keys_of(d.rows))].any()) for d in assembly.decisions
    )


def _test_label_uploaders(sources: dict[str, Source], layout: Layout, assembly: Assembly) -> list[str]:
    """Everyone who uploaded a file with test labels in it. If one version of a file had them, all count."""
    table, in_test = assembly.table, assembly.sides.round > 0
    if not in_test.any():
        return []
    positions = Positions(table)
    labelled = in_test & np.any([~missing(table[name]) for name in layout.label_columns if has(table, name)], axis=0)
    holders = {part.source for part in layout.fills}
    replaced = [s for name, s in sources.items() if s.setup and name not in layout.source_ids]
    added = [Layout.from_json(s.setup.layout).parts[-1] for s in replaced if s.setup and s.purpose in ADDED_ROWS]
    for part in (*layout.parts, *added):
        if labelled[positions.of(keys_of_part(part, sources[part.source].rows or 0))].any():
            holders |= {
                name for name, s in sources.items() if name == part.source or s.purpose == part.purpose == "table"
            }
    holders |= {part.source for part in layout.joins} | {str(s.id) for s in replaced if s.purpose == Purpose.LOOKUP}
    with_labels = (sources[name] for name in holders if _held_labels(sources[name].columns, layout.label_columns))
    return sorted({alias(source.experiment_id, source.uploader_id) for source in with_labels})


def _held_labels(described: list[dict[str, Any]], label_columns: list[str]) -> bool:
    """A file that was never read is taken to have held them."""
    index = HeaderIndex([column["name"] for column in described if not column.get("blank")])
    return not described or any(map(index.find, label_columns))
