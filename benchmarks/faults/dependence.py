"""Faults that tie one side of a boundary to the other."""

from collections.abc import Callable
from datetime import UTC, datetime

import numpy as np
import pandas as pd

from benchmarks.faults.planting import BINARY, fault
from benchmarks.tables import dates, labels
from benchmarks.trials import Trial


@fault("duplicate-rows")
def one_row_saved_twice(trial: Trial) -> None:
    source, copy = trial.pick(2)
    trial.table.loc[copy, trial.predictors] = trial.table.loc[source, trial.predictors]


def _copy_into_test(trial: Trial, blur: Callable[[pd.Series], np.ndarray]) -> None:
    copies = trial.pick(5, "test")
    sources = trial.pick(len(copies))
    for name in trial.predictors:
        values = blur(trial.table[name]) if name.startswith("m") else trial.table[name].to_numpy()
        trial.table.loc[copies, name] = values[sources]


@fault("near-duplicates", split=True)
def copies_with_fewer_decimals(trial: Trial) -> None:
    _copy_into_test(trial, lambda values: values.round(1).to_numpy() + 0.1 * (values == values.round()).to_numpy())


@fault("near-duplicates", split=True)
def jittered_copies(trial: Trial) -> None:
    _copy_into_test(trial, lambda values: (values + trial.noise(0.01 * values.std())).round(4).to_numpy())


@fault("too-close", split=True)
def next_door_to_a_test_row(trial: Trial) -> None:
    spot = trial.random.permutation(len(trial.table)).astype(float)
    spot[trial.pick(1)] = spot[trial.pick(1, "test")] + 0.1
    trial.table = trial.table.assign(east=500 * spot, north=0.0)
    trial.roles = {"x": "east", "y": "north", "ignore": list(trial.roles)}
    trial.declare(buffer=100)


@fault("future-in-training", split=True)
def one_row_from_the_test_period(trial: Trial) -> None:
    trial.put_in_time_order()
    trial.table.loc[trial.pick(1), "date"] = trial.table.date[trial.table.partition == "test"].min()


@fault("future-in-training", split=True)
def no_gap_for_the_horizon(trial: Trial) -> None:
    trial.put_in_time_order()
    trial.declare(horizon=400)


@fault("label-after-cutoff")
def label_confirmed_next_year(trial: Trial) -> None:
    trial.table["label_available_at"] = trial.table.date
    trial.table.loc[trial.pick(1), "label_available_at"] = "2025-06-01"
    trial.declare(cutoff=datetime(2024, 6, 1, tzinfo=UTC))


@fault("fold-lacks-class", BINARY, split=True)
def fold_without_positives(trial: Trial) -> None:
    trial.table.loc[trial.table.fold == "3", "target"] = 0


def _subjects(trial: Trial, visits: int) -> np.ndarray:
    subject = trial.random.permutation(len(trial.table)) // visits
    trial.set_target(trial.score + 2 * trial.random.standard_normal(subject.max() + 1)[subject])
    trial.split_at_random()
    return subject


@fault("undeclared-group")
def numbered_patients(trial: Trial) -> list[str]:
    trial.table["patient"] = 4000 + _subjects(trial, 5)
    return ["patient"]


@fault("undeclared-group")
def named_stations(trial: Trial) -> list[str]:
    trial.table["station"] = labels("st", _subjects(trial, max(len(trial.table) // 25, 3)))
    return ["station"]


@fault("ignored-autocorrelation", split=True)
def seasons_in_random_folds(trial: Trial) -> list[str]:
    days = trial.random.integers(700, size=len(trial.table))
    trial.table["date"] = dates(days)
    trial.set_target(trial.score + 3 * np.sin(days / 58))
    trial.split_at_random()
    return ["date"]


@fault("ignored-autocorrelation", split=True)
def a_series_at_each_site(trial: Trial) -> list[str]:
    days, site = trial.random.integers(700, size=len(trial.table)), trial.table.site.factorize()[0]
    trial.table["date"] = dates(days)
    trial.set_target(trial.score + 3 * np.sin(days / 90 + site))
    trial.split_at_random()
    return ["date"]


@fault("ignored-autocorrelation", split=True)
def hills_in_random_folds(trial: Trial) -> list[str]:
    east, north = trial.random.uniform(0, 9_000, (2, len(trial.table))).round()
    trial.table = trial.table.assign(east=east, north=north)
    trial.roles = {"x": "east", "y": "north", "ignore": list(trial.roles)}
    trial.set_target(trial.score + 2 * np.sin(east / 1_200) + 2 * np.cos(north / 1_500))
    trial.split_at_random()
    return ["east", "north"]


@fault("missingness-shift")
def site_without_the_instrument(trial: Trial) -> list[str]:
    trial.table.loc[(trial.table.site == trial.table.site[0]) & trial.some(0.9), "m3"] = np.nan
    return ["m3"]


@fault("missingness-shift")
def instrument_bought_late(trial: Trial) -> list[str]:
    trial.table.loc[trial.table.date < "2021-12-01", "m3"] = np.nan
    return ["m3"]


@fault("selective-exclusion")
def lowest_targets_dropped(trial: Trial) -> None:
    lowest = np.argsort(trial.score + trial.noise(1e-6))[: max(len(trial.table) // 40, 12)]
    trial.table.loc[lowest, ["excluded", "exclusion_reason"]] = ["yes", "outside_domain"]
