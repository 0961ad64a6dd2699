"""Charts along a scale: points, spans of time, and a histogram."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
lazy from matplotlib.axes import Axes
lazy from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
lazy from matplotlib.ticker import MaxNLocator

from registry.core.charts.canvas import ACCENT, Chart, add_legend, chart, colour, draw, label_axes, short
from registry.core.charts.inline import INK

#: More points than this add weight to a page and nothing to the picture.
MOST_POINTS = 1500
_SECONDS_A_DAY = 86_400


class Span(NamedTuple):
    row: str
    series: str
    start: float | datetime
    end: float | datetime


def points(
    title: str,
    series: Mapping[str, tuple[ArrayLike, ArrayLike]],
    *,
    x_name: str = "x",
    y_name: str = "y",
    same_scale: bool = False,
    reference: float | None = None,
) -> Chart:
    """A scatter of each series' `(x, y)` in its own colour, evenly thinned; a map when `same_scale`.

    `reference` is a dashed level line. The table gives each series' count and extent.
    """
    pairs = {name: _finite_pairs(x, y) for name, (x, y) in series.items()}
    step = 1 + sum(map(len, pairs.values())) // (MOST_POINTS + 1)
    drawing = draw(
        _paint_points,
        title,
        3.6 if same_scale else 3.0,
        series={name: xy[::step].T for name, xy in pairs.items()},
        names=(x_name, y_name),
        same_scale=same_scale,
        reference=reference,
    )
    header = ["Series", "Points", f"Least {x_name}", f"Least {y_name}", f"Greatest {x_name}", f"Greatest {y_name}"]
    return chart(title, drawing, header, [[n, len(xy), *xy.min(0), *xy.max(0)] for n, xy in pairs.items() if len(xy)])


def spans(title: str, parts: Sequence[Span], *, axis_name: str = "", row_name: str = "") -> Chart:
    """A time line: each span is a bar on its row, coloured by its series. Times are all numbers or all datetimes."""
    drawn = [(part.row, part.series, _position(part.start), _position(part.end)) for part in parts]
    dated = any(isinstance(part.start, datetime) for part in parts)
    height = 1.0 + 0.3 * min(len({part.row for part in parts}), 40)
    drawing = draw(_paint_spans, title, height, parts=drawn, dated=dated, axis_name=axis_name)
    rows = [(part.row, part.series, _moment(part.start), _moment(part.end)) for part in parts]
    return chart(title, drawing, [row_name or "Name", "Part", "From", "To"], rows)


def histogram(
    title: str, edges: Sequence[float], counts: Sequence[int], *, value_name: str = "", count_name: str = "Rows"
) -> Chart:
    """Counts between edges, as `numpy.histogram` gives them."""
    drawing = draw(_paint_histogram, title, 2.3, edges=edges, counts=counts, names=(value_name, count_name))
    return chart(title, drawing, ["From", "To", count_name], list(zip(edges[:-1], edges[1:], counts, strict=True)))


def _finite_pairs(x: ArrayLike, y: ArrayLike) -> np.ndarray:
    pairs = np.column_stack([np.asarray(x, dtype=float), np.asarray(y, dtype=float)])
    return pairs[np.isfinite(pairs).all(axis=1)]


def _position(moment: float | datetime) -> float:
    """Matplotlib counts dates in days from 1970."""
    return moment.timestamp() / _SECONDS_A_DAY if isinstance(moment, datetime) else moment


def _moment(moment: float | datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M}".removesuffix(" 00:00") if isinstance(moment, datetime) else f"{moment:.10g}"


def _paint_points(
    axes: Axes, series: dict[str, list[list[float]]], names: list[str], same_scale: bool, reference: float | None
) -> None:
    size = 5 if sum(len(x) for x, _ in series.values()) < 400 else 3
    for position, (x, y) in enumerate(series.values()):
        axes.plot(x, y, "o", color=colour(position), markersize=size, markeredgewidth=0, alpha=0.75)
    if reference is not None:
        axes.axhline(reference, color=INK, alpha=0.55, linewidth=1, linestyle=(0, (3, 3)))
    if same_scale:
        axes.set_aspect("equal", adjustable="datalim")
    label_axes(axes, *names)
    axes.grid()
    axes.locator_params(nbins=4)
    add_legend(axes, list(series))


def _paint_spans(axes: Axes, parts: list[list], dated: bool, axis_name: str) -> None:
    rows = list(dict.fromkeys(part[0] for part in parts))
    series = list(dict.fromkeys(part[1] for part in parts))
    for row, name, start, end in parts:
        # The outline keeps a span of a single moment visible.
        axes.broken_barh([(start, end - start)], (rows.index(row) - 0.3, 0.6), color=colour(series.index(name)))
    if dated:
        locator = AutoDateLocator(minticks=3, maxticks=6)
        axes.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))
    axes.set_yticks(range(len(rows)), [short(row) for row in rows])
    axes.invert_yaxis()
    label_axes(axes, axis_name, "")
    axes.grid(axis="x")
    add_legend(axes, series)


def _paint_histogram(axes: Axes, edges: list[float], counts: list[int], names: list[str]) -> None:
    axes.stairs(counts, edges, fill=True, color=ACCENT)
    label_axes(axes, *names)
    axes.grid(axis="y")
    axes.locator_params(axis="x", nbins=5)
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
