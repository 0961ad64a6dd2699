from dataclasses import replace

from benchmarks.faults import FAULTS
from benchmarks.tables import Shape
from benchmarks.trials import Trial


def planted(name, shape=Shape(rows=400)):  # noqa: B008
    """A trial with this fault, and the columns that its finding must name."""
    trial = Trial.start(replace(shape, task=FAULTS[name].tasks[0]))
    return trial, FAULTS[name].plant(trial)


def findings(report, check):
    return [finding for finding in report.as_json()["findings"] if finding["check"] == check]


def rows(report, check):
    return [row for finding in findings(report, check) for row in finding["rows"]]


def needs(report):
    return {entry.check: entry.needs for entry in report.not_checked}
