"""Faults in single rows and cells."""

import numpy as np

from benchmarks.faults.planting import FAULTS, Planted, Planter, fault
from benchmarks.trials import Trial


def _overwrite(column: str, value: object, side: str = "development") -> Planter:
    def plant(trial: Trial) -> list[str]:
        cells = trial.table[column]
        trial.table[column] = cells.astype("str" if isinstance(value, str) else object)
        trial.table.loc[trial.pick(2, side), column] = value
        return [column]

    return plant


FAULTS.update(
    {
        "blank_id": Planted("missing-id", _overwrite("observation_id", None)),
        "blank_target": Planted("missing-target", _overwrite("target", None)),
        "thirteenth_month": Planted("invalid-date", _overwrite("date", "2022-13-05")),
        "word_for_a_number": Planted("invalid-value", _overwrite("m1", "dry")),
        "bare_exclusion": Planted("exclusion-without-reason", _overwrite("excluded", "yes")),
        "blank_fold": Planted("missing-fold", _overwrite("fold", None), needs_split=True),
        "test_row_with_fold": Planted("test-row-in-fold", _overwrite("fold", "2", "test"), needs_split=True),
        "blank_plot": Planted("missing-unit", _overwrite("group", None)),
        "shouted_category": Planted("spelling-variants", _overwrite("k0", "PINE")),
        "spaced_plot": Planted("spelling-variants", _overwrite("group", "plot- 1")),
        "code_far_below": Planted("sentinel-value", _overwrite("m4", -9999.0)),
        "one_id_twice": Planted("duplicate-id", _overwrite("observation_id", "visit-again")),
        "plot_in_the_test": Planted("unit-crosses-split", _overwrite("group", "plot-0", "test"), needs_split=True),
    }
)


@fault("uncontrolled-reason")
def free_text_reason(trial: Trial) -> None:
    trial.table.loc[trial.pick(2), ["excluded", "exclusion_reason"]] = ["yes", "looked odd"]


@fault("sentinel-value")
def minus_one_for_no_reading(trial: Trial) -> list[str]:
    trial.table["depth"] = np.where(trial.some(0.1), -1, trial.random.uniform(2, 9, len(trial.table)).round(2))
    return ["depth"]


@fault("sentinel-value")
def two_codes_in_a_rating(trial: Trial) -> list[str]:
    trial.table["rating"] = trial.random.choice([1, 2, 3, 4, 5] * 4 + [998, 999], len(trial.table))
    return ["rating"]


@fault("short-rows")
def last_cell_lost(trial: Trial) -> None:
    trial.table["remark"] = "none"
    trial.rewrite = lambda lines: [*lines[:5], lines[5].rpartition(",")[0], *lines[6:]]


@fault("constant-column")
def version_column(trial: Trial) -> list[str]:
    trial.table["version"] = 3
    return ["version"]
