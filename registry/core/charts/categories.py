"""Charts of named things: bars, a heat map, and estimates with their intervals."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.axis import Axis
lazy from matplotlib.collections import PolyCollection

from registry.core.charts.canvas import (
    ACCENT,
    CONTRAST,
    Chart,
    add_legend,
    cell_text,
    chart,
    colour,
    draw,
    label_axes,
    short,
)
from registry.core.charts.inline import INK

Values = Sequence[float | None]

#: A drawing holds this many rows or columns, and says so in its title if there are more. Its table holds all.
MOST_DRAWN = 40
#: About how many letters fit across the plot.
_LETTERS_ACROSS = 40


class Estimate(NamedTuple):
    label: str
    value: float | None
    low: float | None = None
    high: float | None = None
    marked: bool = False


def bars(
    title: str,
    labels: Sequence[str],
    series: Mapping[str, Values],
    *,
    label_name: str = "",
    value_name: str = "",
    stacked: bool = False,
    horizontal: bool = False,
) -> Chart:
    """A bar for each label in each series; several series stand side by side unless `stacked`."""
    title, drawn = _title_for(title, len(labels)), list(labels[:MOST_DRAWN])
    thickness = 0.26 if stacked else 0.1 + 0.16 * len(series)
    drawing = draw(
        _paint_bars,
        title,
        0.95 + thickness * len(drawn) if horizontal else 2.8,
        labels=drawn,
        series={name: values[:MOST_DRAWN] for name, values in series.items()},
        names=(label_name, value_name),
        stacked=stacked,
        horizontal=horizontal,
    )
    return chart(title, drawing, [label_name or "Name", *series], list(zip(labels, *series.values(), strict=True)))


def grid(
    title: str,
    rows: Sequence[str],
    columns: Sequence[str],
    values: Sequence[Values],
    *,
    row_name: str = "",
    column_name: str = "",
    percent: bool = False,
) -> Chart:
    """A heat map, deeper where `values[row][column]` is larger. With `percent`, values are shares of 1."""
    title = _title_for(title, max(len(rows), len(columns)))
    texts = [[f"{value:.0%}" if percent and _known(value) else cell_text(value) for value in row] for row in values]
    drawing = draw(
        _paint_grid,
        title,
        1.2 + 0.3 * min(len(rows), MOST_DRAWN),
        rows=rows[:MOST_DRAWN],
        columns=columns[:MOST_DRAWN],
        values=[row[:MOST_DRAWN] for row in values[:MOST_DRAWN]],
        texts=[row[:MOST_DRAWN] for row in texts[:MOST_DRAWN]],
        names=(column_name, row_name),
        deepest=1 if percent else None,
    )
    return chart(title, drawing, [row_name or "Name", *columns], [[r, *t] for r, t in zip(rows, texts, strict=True)])


def intervals(
    title: str, estimates: Sequence[Estimate], *, value_name: str = "Value", reference: float | None = None
) -> Chart:
    """A dot and whisker for each estimate, the marked ones highlighted, with a dashed line at `reference`."""
    title, drawn = _title_for(title, len(estimates)), estimates[:MOST_DRAWN]
    drawing = draw(
        _paint_intervals, title, 0.75 + 0.46 * len(drawn), rows=drawn, value_name=value_name, reference=reference
    )
    return chart(title, drawing, ["Name", value_name, "From", "To"], [estimate[:4] for estimate in estimates])


def _title_for(title: str, count: int) -> str:
    return title if count <= MOST_DRAWN else f"{title} (the first {MOST_DRAWN} of {count:,} are drawn)"


def _known(value: float | None) -> bool:
    return value is not None and bool(np.isfinite(value))


def _name_rows(axis: Axis, labels: Sequence[str]) -> None:
    axis.set_ticks(range(len(labels)), [short(label) for label in labels])
    axis.axes.set_ylim(max(len(labels), 1) - 0.5, -0.5)


def _name_columns(axis: Axis, labels: Sequence[str]) -> None:
    names = [short(label, 14) for label in labels]
    crowded = len(names) * (max(map(len, names), default=0) + 1) > _LETTERS_ACROSS
    step = 1 + len(names) // 15
    slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    axis.set_ticks(range(0, len(names), step), names[::step], **slant)


def _paint_bars(
    axes: Axes, labels: list[str], series: dict[str, Values], names: list[str], stacked: bool, horizontal: bool
) -> None:
    width = 0.72 / (1 if stacked else max(len(series), 1))
    base = np.zeros(len(labels))
    for position, values in enumerate(series.values()):
        lengths = np.nan_to_num(np.array(values, dtype=float), posinf=0, neginf=0)
        centres = np.arange(len(labels)) + (0 if stacked else (position - (len(series) - 1) / 2) * width)
        (axes.barh if horizontal else axes.bar)(centres, lengths, width, base, color=colour(position))
        if stacked:
            base = base + lengths
    if horizontal:
        _name_rows(axes.yaxis, labels)
        label_axes(axes, names[1], "")
    else:
        _name_columns(axes.xaxis, labels)
        label_axes(axes, *names)
    axes.grid(axis="x" if horizontal else "y")
    axes.locator_params(axis="x" if horizontal else "y", nbins=4)
    add_legend(axes, list(series))


def _paint_grid(
    axes: Axes,
    rows: list[str],
    columns: list[str],
    values: list[Values],
    texts: list[list[str]],
    names: list[str],
    deepest: float | None,
) -> None:
    amounts = np.abs(np.nan_to_num(np.array(values, dtype=float)))
    depth = np.clip(amounts / (deepest or amounts.max(initial=0) or 1), 0, 1)
    cells = list(np.ndindex(len(rows), len(columns)))
    corners = np.array([(-0.48, -0.46), (0.48, -0.46), (0.48, 0.46), (-0.48, 0.46)])
    # Depth is opacity, so that the page's own text colour reads on every cell, in light and in dark.
    shades = [(ACCENT, 0.06 + 0.64 * depth[cell]) for cell in cells]
    axes.add_collection(PolyCollection([corners + cell[::-1] for cell in cells], facecolors=shades, linewidths=0))
    widest = max((len(text) for row in texts for text in row), default=0)
    room = _LETTERS_ACROSS + 8 - max((len(short(row)) for row in rows), default=0)
    if len(columns) * (widest + 1) <= room:
        for row, column in cells:
            axes.text(column, row, texts[row][column], ha="center", va="center", in_layout=False)
    axes.set_xlim(-0.5, max(len(columns), 1) - 0.5)
    _name_rows(axes.yaxis, rows)
    _name_columns(axes.xaxis, columns)
    label_axes(axes, *names)
    axes.spines[:].set_visible(False)


def _paint_intervals(axes: Axes, rows: list[list], value_name: str, reference: float | None) -> None:
    for position, (_, value, low, high, marked) in enumerate(rows):
        shade = CONTRAST if marked else ACCENT
        if marked:
            axes.axhspan(position - 0.5, position + 0.5, color=shade, alpha=0.14, linewidth=0)
        if _known(low) and _known(high):
            axes.plot([low, high], [position, position], color=shade, linewidth=2, solid_capstyle="round")
        if _known(value):
            axes.plot(value, position, "D" if marked else "o", color=shade, markersize=6)
            axes.text(value, position - 0.17, cell_text(value), ha="center")
        else:
            axes.text(0.5, position, "undefined", ha="center", va="center", transform=axes.get_yaxis_transform())
    if reference is not None:
        axes.axvline(reference, color=INK, alpha=0.55, linewidth=1, linestyle=(0, (3, 3)))
    _name_rows(axes.yaxis, [row[0] for row in rows])
    label_axes(axes, value_name, "")
    axes.margins(x=0.15)
    axes.grid(axis="x")
    axes.locator_params(axis="x", nbins=3)
    axes.spines["left"].set_visible(False)
