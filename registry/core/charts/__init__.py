"""Charts as inline SVG, each with its numbers as a table."""

from registry.core.charts.canvas import Chart
from registry.core.charts.categories import Estimate, bars, grid, intervals
from registry.core.charts.continuous import Span, histogram, points, spans

__all__ = ["Chart", "Estimate", "Span", "bars", "grid", "histogram", "intervals", "points", "spans"]
