"""What all charts share: their look, the lock around matplotlib, and the cache."""

import io
import json
import math
import threading
import warnings
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

lazy import matplotlib
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure
lazy from matplotlib.patches import Patch

from registry.core.charts.inline import INK, as_inline

#: Told apart with any common colour blindness, on white and on near-black.
PALETTE = ("#0d9488", "#e08a00", "#6d7ff0", "#cc5c9a", "#56b4e9", "#a3623a", "#b5b31c", "#8a8f98")
ACCENT, CONTRAST = PALETTE[:2]

#: In inches. About as wide as a phone, so that text keeps its size there.
WIDTH = 4.4
LONGEST_LABEL = 26

_STYLE = {
    "svg.hashsalt": "foldlock",
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 10.5,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": (INK, 0.4),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "xtick.color": INK,
    "ytick.color": INK,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "grid.color": INK,
    "grid.alpha": 0.12,
    "legend.frameon": False,
    "legend.handlelength": 1.0,
    "legend.columnspacing": 1.2,
    "legend.handletextpad": 0.4,
}
_DRAWING = threading.Lock()

Drawing = Callable[[], str]


@dataclass(frozen=True)
class Chart:
    title: str
    drawing: Drawing
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]

    @property
    def svg(self) -> str:
        """Drawn when first asked for. Safe to put in a page as it is; everything else here is plain text."""
        return self.drawing()

    @property
    def element_id(self) -> str:
        return f"chart-{zlib.crc32(repr((self.title, self.rows)).encode()):08x}"


def chart(title: str, drawing: Drawing, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> Chart:
    return Chart(title, drawing, tuple(header), tuple(tuple(map(cell_text, row)) for row in rows))


def cell_text(value: Any) -> str:
    """A value as people read it: about three significant digits, and whole numbers in full."""
    if isinstance(value, str):
        return value
    if value is None or not math.isfinite(value):
        return "–"
    return f"{value + 0:,.0f}" if abs(value) >= 999.5 or value == round(value) else f"{value:.3g}"


def short(label: str, longest: int = LONGEST_LABEL) -> str:
    """A user's text on one line, cut to fit. The chart's table keeps it whole."""
    line = "".join(letter if letter.isprintable() else " " for letter in str(label))
    return line if len(line) <= longest else f"{line[: longest - 1]}…"


def colour(position: int) -> str:
    return PALETTE[position % len(PALETTE)]


def add_legend(axes: Axes, names: Sequence[str]) -> None:
    if 1 < len(names) <= 2 * len(PALETTE):
        labels = [short(name) for name in names]
        handles = [Patch(color=colour(position)) for position in range(len(names))]
        across = max(1, 46 // (max(map(len, labels)) + 5))
        axes.figure.legend(handles, labels, loc="outside upper center", ncols=across)


def label_axes(axes: Axes, x_label: str, y_label: str) -> None:
    axes.set(xlabel=short(x_label, 44), ylabel=short(y_label, 32))


def draw(painter: Callable[..., None], title: str, height: float, **content: Any) -> Drawing:
    """What `painter(axes, **content)` will make. Content goes through JSON, which is also the cache's key."""
    return partial(_draw, painter, title, height, json.dumps(content, default=lambda array: array.tolist()))


@lru_cache(maxsize=256)
def _draw(painter: Callable[..., None], title: str, height: float, content: str) -> str:
    drawing = io.StringIO()
    with _DRAWING, matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        # The browser draws the text, so it does not matter which letters matplotlib's font lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=(WIDTH, height), layout="constrained")
        painter(figure.add_subplot(), **json.loads(content))
        figure.savefig(drawing, format="svg", transparent=True)
    return as_inline(drawing.getvalue(), short(title, 300))
