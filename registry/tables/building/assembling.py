"""From a recipe to a modelling table."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from registry.core.arrays import blank_out, from_numpy, numbers
from registry.core.derivation import UNITS, derive
from registry.core.errors import InputError
from registry.core.identity import observation_ids
from registry.core.joins import NO_MATCH
from registry.core.modelling import as_modelling_table
from registry.core.reasons import BETWEEN_SIDES
from registry.core.roles import ROLE_NAMES, Roles
from registry.core.table import FOLD, ID, KEY, SIDE, TIME_TYPE, Kind, Side, has, kind_of, with_column
from registry.experiments.models import Experiment
from registry.seal import sides
from registry.seal.columns import Marks
from registry.tables import deciding
from registry.tables.building import joining
from registry.tables.building.reading import Reader
from registry.tables.layout import Layout
from registry.tables.models import Decision
from registry.tables.versions import Recipe

MATURED = "label_matures_at"


@dataclass
class Assembly:
    table: pa.Table
    roles: Roles
    sides: sides.Sides
    decisions: list[Decision]
    #: What each join and each file of labels did, by source.
    reports: dict[str, dict[str, Any]] = field(default_factory=dict)
    #: For each join that brings labels, by source, the records that test rows take.
    test_records: dict[str, np.ndarray] = field(default_factory=dict)


def assemble(experiment: Experiment, recipe: Recipe, reader: Reader) -> Assembly:
    layout = Layout.from_json(recipe["layout"])
    table = reader.stacked(layout)
    table = table.append_column(ID, observation_ids(table, layout.roles, bytes.fromhex(experiment.id_secret)))
    placed = sides.resolve(recipe["sides"], table[KEY].to_numpy())
    work = Assembly(table, layout.roles, placed, list(experiment.decisions.filter(number__lte=recipe["decisions"])))
    _bring_in(work, layout, reader, Marks.of(experiment))
    _correct_and_derive(work, layout, recipe["blind"])
    _mature(work, recipe["maturity"])
    _keep_books(work)
    return work


def _bring_in(work: Assembly, layout: Layout, reader: Reader, marks: Marks) -> None:
    sealed = work.sides.side != Side.DEVELOPMENT
    for part in layout.joins:
        joined = joining.bring(work.table, part, layout, reader=reader, marks=marks, sealed=sealed)
        work.table, work.reports[part.source] = joined.table, {**joined.report.as_json(), "columns": joined.columns}
        if joining.labels_brought(joined.columns, layout, marks):
            taken = joined.right_rows[work.sides.side == Side.TEST]
            work.test_records[part.source] = taken[taken != NO_MATCH]
    if layout.adds_target:
        work.table = work.table.append_column(layout.roles.target, pa.nulls(work.table.num_rows, pa.float64()))
    for part in layout.fills:
        work.table, filled = joining.fill(work.table, part, layout, reader=reader, in_test=work.sides.round > 0)
        work.reports[part.source] = {"labels_filled": int(filled.sum())}


def _correct_and_derive(work: Assembly, layout: Layout, blind: list[str]) -> None:
    """A derived target follows corrections to what it is derived from, and can then be corrected itself."""
    sealed, target = work.sides.side != Side.DEVELOPMENT, work.roles.target
    work.table = deciding.correct(
        work.table, [d for d in work.decisions if d.column != target], sealed=sealed, blind=blind
    )
    if derivation := layout.derivation:
        derived = derive(work.table, derivation)
        if layout.adds_target:
            work.table = with_column(work.table, target, derived)
        idle = [name for name in derivation.outcome_columns if name not in work.roles.columns(*ROLE_NAMES)]
        work.roles = replace(work.roles, ignore=(*work.roles.ignore, *idle))
    work.table = deciding.correct(
        work.table, [d for d in work.decisions if d.column == target], sealed=sealed, blind=blind
    )


def _mature(work: Assembly, window: float | None) -> None:
    """A label counts as available once it has arrived, and its maturity window has closed."""
    roles, table = work.roles, work.table
    if not (window and roles.date):
        return
    kind = kind_of(table, roles.date)
    available = numbers(table[roles.date]) + (window * UNITS["days"] if kind is Kind.TIME else window)
    if roles.label_time:
        if kind_of(table, roles.label_time) is not kind and table[roles.label_time].null_count < table.num_rows:
            raise InputError(f"For a maturity window, “{roles.date}” and “{roles.label_time}” must be of one type.")
        available = np.maximum(available, numbers(table[roles.label_time]))
    values = from_numpy(available, ~np.isfinite(available))
    values = values.cast(pa.int64(), safe=False).view(TIME_TYPE) if kind is Kind.TIME else values
    work.table = with_column(table, MATURED, values)
    work.roles = replace(roles, label_time=MATURED, ignore=(*roles.ignore, *roles.columns("label_time")))


def _keep_books(work: Assembly) -> None:
    """Keys and sides are the experiment's, whatever the file says; generated IDs outlast corrections."""
    keys, side = work.table[KEY], work.sides.side
    table = as_modelling_table(work.table, work.roles, with_ids=False)
    table = with_column(with_column(table, KEY, keys), SIDE, from_numpy(side))
    if has(table, FOLD):
        table = with_column(table, FOLD, blank_out(table[FOLD], work.sides.round > 0))
    between = [(keys.to_numpy()[work.sides.dropped], BETWEEN_SIDES)] if work.sides.dropped.any() else []
    work.table = deciding.exclude(table, [*deciding.exclusions_in(work.decisions), *between])
