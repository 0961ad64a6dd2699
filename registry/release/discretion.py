"""Keeping single rows out of a result. A mean over one or two rows, or a difference of means, is a label."""

from typing import Any

from registry.core.scoring.subgroups import FEWEST_ROWS as FEWEST_IN_SUBGROUP
from registry.release.standing import FEWEST_ROWS

Json = dict[str, Any]


def without_single_rows(scores: Json) -> Json:
    if scores["rows"] < FEWEST_ROWS:
        conclusion = (
            f"No score is given: fewer than {FEWEST_ROWS} rows have a usable label, and a score would tell them."
        )
        return scores | {"metrics": [], "subgroups": [], "conclusion": conclusion}
    return scores | {"subgroups": [column | {"groups": _covered(column["groups"])} for column in scores["subgroups"]]}


def numbered_subgroups(scores: Json) -> tuple[Json, list[list[str]]]:
    """The scores with each subgroup's name, which is a cell, replaced by a number; and those names."""
    names = [[group["name"] for group in column["groups"]] for column in scores["subgroups"]]
    numbers = [[f"Subgroup {place}" for place, _ in enumerate(column, 1)] for column in names]
    return scores | {"subgroups": named(scores["subgroups"], numbers)}, names


def named(subgroups: list[Json], names: list[list[str]]) -> list[Json]:
    return [
        column | {"groups": [group | {"name": name} for group, name in zip(column["groups"], given, strict=True)]}
        for column, given in zip(subgroups, names, strict=True)
    ]


def _covered(groups: list[Json]) -> list[Json]:
    """The whole less the subgroups shown is the rest, so a rest of one or two rows takes another subgroup with it."""
    shown = [group for group in groups if group["rows"] >= FEWEST_IN_SUBGROUP]
    rest = sum(group["rows"] for group in groups) - sum(group["rows"] for group in shown)
    if not (shown and 0 < rest < FEWEST_ROWS):
        return groups
    cover = min(shown, key=lambda group: group["rows"])
    withheld = {"model": None, "baseline": None, "why": "withheld, so that the smallest subgroup cannot be worked out"}
    return [group | withheld if group is cover else group for group in groups]
