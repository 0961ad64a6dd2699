"""Working out the layout that a request asks for, from headers alone."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pyarrow as pa

from registry.core.derivation import Derivation
from registry.core.errors import InputError
from registry.core.joins import JoinSpec, Relationship, join
from registry.core.roles import LIST_ROLES, ROLE_NAMES, HeaderIndex, Roles, loosely, resolve_roles
from registry.experiments.models import Experiment
from registry.experiments.refusals import Blocked, Locked
from registry.seal.columns import Marks
from registry.tables.building.reading import Reader
from registry.tables.layout import Layout, Part
from registry.tables.models import Purpose, Source

#: Roles that lapse, rather than refuse the file, when a new version lacks their column.
LAPSING_ROLES = ("fold", "partition", "excluded", "reason", "predictors", "ignore")


def arrange(
    experiment: Experiment, before: Layout, source: Source | None, wanted: Mapping[str, Any], reader: Reader
) -> Layout:
    """`wanted` may hold `roles`, `new_target`, `derivation`, `join` (for a lookup) and `remove` (a lookup's ID)."""
    layout = _with_source(before, source, wanted) if source else before
    if not layout.parts:
        raise Blocked("There is no table yet. Upload the whole table first.")
    layout = replace(layout, joins=tuple(part for part in layout.joins if part.source != wanted.get("remove")))
    available = reader.headers(layout.parts[0])
    for part in layout.joins:
        available = [*available, *_brought(available, reader.headers(part), JoinSpec.from_json(part.join))]
    rule = wanted.get("derivation", before.derivation_rule)
    given = wanted.get("roles") or ({} if not before.parts else _inherited(before.roles, available))
    target = given.get("target")
    may_be_new = wanted.get("new_target") or rule or (before.adds_target and target == before.roles.target)
    adds_target = bool(may_be_new and isinstance(target, str) and target and not HeaderIndex(available).find(target))
    roles = resolve_roles([*available, str(target)] if adds_target else available, given)
    layout = replace(
        layout, role_names=roles.as_json(), adds_target=adds_target, derivation_rule=_spelled(rule, available)
    )
    _respect_the_seal(experiment, before, layout)
    return layout


def _with_source(layout: Layout, source: Source, wanted: Mapping[str, Any]) -> Layout:
    part = Part.of(source, first_key=layout.next_key)
    if source.purpose == Purpose.TABLE:
        return replace(layout, parts=(part,))
    if not layout.parts:
        return layout
    if source.purpose == Purpose.LOOKUP:
        if not wanted.get("join"):
            raise InputError("Say how this file joins the table: the keys on each side, and their relationship.")
        return replace(
            layout, joins=(*layout.joins, Part.of(source, join=JoinSpec.from_json(wanted["join"]).as_json()))
        )
    if source.purpose == Purpose.LABELS:
        return replace(layout, fills=(*layout.fills, Part.of(source)))
    return replace(layout, parts=(*layout.parts, part))


def _brought(left: list[str], right: list[str], spec: JoinSpec) -> list[str]:
    """The names that a join adds, found by joining two tables with no rows."""
    empty = [pa.schema(dict.fromkeys(names, pa.string())).empty_table() for names in (left, right)]
    return list(join(empty[0], empty[1], replace(spec, relationship=Relationship.MANY_TO_ONE)).columns.values())


def _inherited(roles: Roles, available: list[str]) -> dict[str, Any]:
    index = HeaderIndex(available)
    given: dict[str, Any] = {}
    for role in ROLE_NAMES:
        names = [name for name in roles.columns(role) if role not in LAPSING_ROLES or index.find(name)]
        given[role] = names if role in LIST_ROLES else next(iter(names), None)
    return given


def _spelled(rule: Mapping[str, Any] | None, available: list[str]) -> dict[str, Any] | None:
    if not rule:
        return None
    stated, index = Derivation.from_json(rule).as_json(), HeaderIndex(available)
    return stated | {
        key: index.require(stated[key], key) for key in ("start", "end", "column", "against") if key in stated
    }


def _respect_the_seal(experiment: Experiment, before: Layout, layout: Layout) -> None:
    roles, marks = layout.roles, Marks.of(experiment)
    if experiment.placements.exists() and list(map(loosely, roles.id)) != list(map(loosely, before.roles.id)):
        raise Locked("The ID is fixed, because rows have been given their sides.")
    marks = replace(marks, labels=marks.labels | set(map(loosely, layout.label_columns)))
    marks.refuse_to_open_labels(roles.open_columns)
    for part in (part for part in layout.joins if part not in before.joins):
        spec = JoinSpec.from_json(part.join)
        if closed := [key for key in spec.left_keys if not marks.is_open(key)]:
            message = f"A join's keys must be open columns. Give “{closed[0]}” the role of source key first."
            raise InputError(message, setting="left_keys")
        if labels := [key for key in (*spec.left_keys, *spec.right_keys, spec.right_time or "") if marks.is_label(key)]:
            raise Locked(f"“{labels[0]}” holds labels, and which rows a join matched on it would give them away.")
