"""The drawings of a reservation and of a set of folds."""

from collections.abc import Iterator
from typing import Any

from registry.core import charts
from registry.core.splitting.summary import MOST_CLASSES_SHOWN
from registry.core.times import as_datetime
from registry.folds.sketching import read_sketch


def time_and_place(sketch_file: str, *, with_map: bool) -> Iterator[charts.Chart]:
    """A map has a dot for each row, so it is only for those who may see rows."""
    sketch = read_sketch(sketch_file)
    if (time := sketch.get("time")) and time["spans"]:
        moment = as_datetime if time["calendar"] else float
        spans = [charts.Span(row, use, moment(start), moment(end)) for row, use, start, end in _apart(time["spans"])]
        yield charts.spans("Time covered", spans, axis_name=time["name"])
    for title, series in sketch.get("maps", {}).items() if with_map else ():
        east, north = sketch["axes"]
        yield charts.points(title, series, x_name=east, y_name=north, same_scale=True)


def balance(summary: dict[str, Any]) -> Iterator[charts.Chart]:
    folds = [fold for fold in summary["folds"] if fold["repeat"] == 1]
    if len(folds) < 2:
        return
    names = [fold["name"] for fold in folds]
    for column in list(summary["units"])[:1]:
        counts = {column: [fold["units"][column] for fold in folds]}
        yield charts.bars(f"Distinct {column} in each fold", names, counts, label_name="Fold")
    if 1 < len(classes := sorted(folds[0]["classes"])) <= MOST_CLASSES_SHOWN:
        series = {name: [fold["classes"][name] for fold in folds] for name in classes}
        yield charts.bars("Classes in each fold", names, series, label_name="Fold", value_name="Rows", stacked=True)


def _apart(spans: list[list[Any]]) -> list[list[Any]]:
    """Where training reaches into the validation period, one bar would hide the other, so show validation alone."""
    ends = {row: end for row, use, _, end in spans if use == "Training"}
    overlap = any(use == "Validation" and start <= ends.get(row, start - 1) for row, use, start, _ in spans)
    return [span for span in spans if not (overlap and span[1] == "Training")]
