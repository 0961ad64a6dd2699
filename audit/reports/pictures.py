"""Draws the pictures that findings and missingness tables describe."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any

from registry.core import charts
from registry.core.times import as_datetime

MOST_RANKED = 20


def draw(picture: Mapping[str, Any]) -> charts.Chart:
    content = dict(picture)
    makers: dict[str, Callable[..., charts.Chart]] = {"grid": charts.grid, "points": charts.points, "spans": _spans}
    return makers[content.pop("kind")](**content)


def draw_ranking(ranking: list[dict[str, Any]]) -> charts.Chart:
    names, strengths = ([entry[key] for entry in ranking[:MOST_RANKED]] for key in ("column", "strength"))
    title, series = "Share of the target that each predictor explains alone", {"Share explained": strengths}
    return charts.bars(title, names, series, label_name="Predictor", value_name="Share explained", horizontal=True)


def _spans(title: str, spans: list[list[Any]], dated: bool, axis_name: str, row_name: str) -> charts.Chart:
    def place(value: float) -> float | datetime:
        return as_datetime(value) if dated else value

    parts = [charts.Span(name, axis_name, place(start), place(end)) for name, start, end in spans]
    return charts.spans(title, parts, axis_name=axis_name, row_name=row_name)
