from datetime import UTC, datetime
from xml.etree import ElementTree

import numpy as np
import pytest

from registry.core import charts
from registry.core.charts import canvas

AWKWARD = "<b>$x^2$ & 池\x00"
JANUARY, JUNE = datetime(2024, 1, 1, tzinfo=UTC), datetime(2024, 6, 1, tzinfo=UTC)
KINDS = {
    "bars": lambda text: charts.bars(text, [text, "b"], {"one": [1, None], "_two": np.array([2, 3])}),
    "grid": lambda text: charts.grid(text, [text], ["a", "b"], [[0.5, None]], percent=True),
    "intervals": lambda text: charts.intervals(
        text, [charts.Estimate(text, 1, 0, 2, True), charts.Estimate("b", None)]
    ),
    "points": lambda text: charts.points(text, {text: ([1, 2], [3, np.nan]), "b": ([], [])}, same_scale=True),
    "spans": lambda text: charts.spans(text, [charts.Span(text, "training", JANUARY, JUNE)]),
    "histogram": lambda text: charts.histogram(text, [0, 1, 2], [4, 5], value_name=text),
}


def ids_in(chart):
    return {element.get("id") for element in ElementTree.fromstring(chart.svg).iter()} - {None}


@pytest.mark.parametrize("kind", KINDS)
def test_a_chart_needs_no_inline_style_and_keeps_text_as_text(kind):
    chart = KINDS[kind](AWKWARD)
    root = ElementTree.fromstring(chart.svg)
    assert "style" not in chart.svg
    assert "currentColor" in chart.svg
    assert (root.get("role"), root.get("aria-label")) == ("img", "<b>$x^2$ & 池 ")
    assert "<b>$x^2$ & 池" in [text.strip() for text in root.itertext()]
    assert all(len(row) == len(chart.header) for row in chart.rows)


def test_the_same_content_gives_the_same_bytes():
    first = KINDS["points"]("Sites").svg
    canvas._draw.cache_clear()
    assert KINDS["points"]("Sites").svg == first


def test_two_charts_on_a_page_share_no_id():
    first, second = ids_in(KINDS["intervals"]("One")), ids_in(KINDS["intervals"]("Two"))
    assert first
    assert not first & second


def test_many_points_are_thinned_in_the_drawing_but_counted_in_the_table():
    chart = charts.points("Map", {"all": (np.arange(50_000), np.arange(50_000))})
    assert chart.svg.count("<use") <= 1500
    assert chart.rows[0][:2] == ("all", "50,000")


def test_a_chart_says_when_it_draws_only_its_first_rows():
    chart = charts.bars("Rows", [str(n) for n in range(41)], {"rows": list(range(41))})
    assert (chart.title, len(chart.rows)) == ("Rows (the first 40 of 41 are drawn)", 41)


def test_a_value_that_rounds_to_a_thousand_has_no_exponent():
    assert [canvas.cell_text(value) for value in (999.4, 999.7, -999.5)] == ["999", "1,000", "-1,000"]
