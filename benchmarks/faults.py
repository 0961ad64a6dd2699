"""Faults to plant in a clean table. Each returns the columns that a finding must name."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
import pandas as pd

from audit.checks import Registered, Report
from benchmarks.tables import Shape, dates, labels
from benchmarks.trials import Trial
from registry.core.claims import Task
from registry.core.derivation import Derivation

Planter = Callable[[Trial], list[str] | None]
REGRESSION, BINARY, CLASSES = (Task.REGRESSION,), (Task.BINARY,), (Task.BINARY, Task.MULTICLASS)


@dataclass(frozen=True)
class Planted:
    check: str
    plant: Planter
    tasks: tuple[Task, ...] = tuple(Task)
    needs_split: bool = False

    def suits(self, shape: Shape) -> bool:
        return shape.task in self.tasks and (shape.split or not self.needs_split)

    def is_found(self, report: Report, columns: list[str] | None) -> bool:
        return any(each.check == self.check and set(columns or ()) <= set(each.columns) for each in report.findings)


FAULTS: dict[str, Planted] = {}


def fault(check: str, tasks: tuple[Task, ...] = tuple(Task), *, split: bool = False) -> Callable[[Planter], Planter]:
    def register(plant: Planter) -> Planter:
        FAULTS[plant.__name__] = Planted(check, plant, tasks, split)
        return plant

    return register


def _overwrite(column: str, value: object, side: str = "development") -> Planter:
    def plant(trial: Trial) -> list[str]:
        cells = trial.table[column]
        trial.table[column] = cells.astype("str" if isinstance(value, str) else object)
        trial.table.loc[trial.pick(2, side), column] = value
        return [column]

    return plant


FAULTS |= {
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


@fault("label-after-cutoff")
def label_confirmed_next_year(trial: Trial) -> None:
    trial.table["label_available_at"] = trial.table.date
    trial.table.loc[trial.pick(1), "label_available_at"] = "2025-06-01"
    trial.declare(cutoff=datetime(2024, 6, 1, tzinfo=UTC))


def _register(trial: Trial, **entries: Registered) -> None:
    trial.declare(register=dict.fromkeys(trial.predictors, Registered(eligible=True)) | entries)


@fault("predictor-timing")
def image_taken_afterwards(trial: Trial) -> list[str]:
    trial.table["imaged"] = trial.table.date
    trial.table.loc[trial.pick(5), "imaged"] = "2025-06-01"
    trial.declare(feature_columns=trial.predictors)
    _register(trial, m0=Registered(eligible=True, timestamp_column="imaged"))
    return ["m0"]


@fault("ineligible-predictor")
def rejected_but_used(trial: Trial) -> list[str]:
    _register(trial, m2=Registered(eligible=False, status="rejected"))
    return ["m2"]


@fault("unregistered-predictor")
def column_nobody_registered(trial: Trial) -> list[str]:
    _register(trial)
    trial.table["extra"] = trial.noise().round(3)
    return ["extra"]


@fault("target-mismatch", BINARY)
def tie_counted_as_late(trial: Trial) -> None:
    trial.table["hours"] = 4 + 2 * trial.table.target - trial.random.integers(2, size=len(trial.table)) * 2
    trial.declare(derivation=Derivation(kind="comparison", column="hours", operator=">", threshold=4))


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


@fault("target-proxy", REGRESSION)
def target_measured_again(trial: Trial) -> list[str]:
    trial.table["again"] = np.where(trial.some(trial.shape.gaps), np.nan, (3 * trial.score + trial.noise(0.5)).round(3))
    return ["again"]


@fault("target-proxy", REGRESSION)
def target_bent_and_folded(trial: Trial) -> list[str]:
    trial.table["bent"] = (trial.random.choice([-1, 1], len(trial.table)) * np.sqrt(trial.table.target)).round(3)
    return ["bent"]


@fault("target-proxy", CLASSES)
def outcome_code(trial: Trial) -> list[str]:
    codes = 2 * np.unique(trial.score, return_inverse=True)[1] + trial.some(0.5)
    trial.table["outcome"] = labels("code-", codes)
    return ["outcome"]


@fault("target-proxy", CLASSES)
def score_behind_the_class(trial: Trial) -> list[str]:
    trial.table["score"] = (
        np.unique(trial.score, return_inverse=True)[1] + trial.random.random(len(trial.table))
    ).round(3)
    return ["score"]


@fault("target-copy", REGRESSION)
def gaps_filled_with_the_target(trial: Trial) -> list[str]:
    earlier = (trial.table.target + trial.noise(trial.table.target.std())).round(2)
    trial.table["earlier"] = np.where(trial.some(0.1), trial.table.target, earlier)
    return ["earlier"]


@fault("target-copy", REGRESSION)
def counts_filled_with_the_target(trial: Trial) -> list[str]:
    trial.table["target"] = trial.table.target.round()
    trial.table["earlier"] = np.where(trial.some(0.2), trial.table.target, trial.random.permutation(trial.table.target))
    return ["earlier"]


@fault("target-formula", REGRESSION)
def difference_with_stray_rows(trial: Trial) -> list[str]:
    trial.table["gross"] = (trial.table.target + 10 * trial.table.m4 + trial.some(0.02) * trial.noise(90)).round(2)
    trial.table["tare"] = (10 * trial.table.m4).round(2)
    del trial.table["m4"]
    return ["gross", "tare"]


@fault("target-formula", REGRESSION)
def price_times_quantity(trial: Trial) -> list[str]:
    trial.table["quantity"] = trial.random.integers(1, 30, len(trial.table))
    trial.table["price"] = (trial.table.target / trial.table.quantity).round(4)
    return ["price", "quantity"]


@fault("target-formula", REGRESSION)
def mix_of_four(trial: Trial) -> list[str]:
    first, second, third = (trial.noise(80).round(2) for _ in range(3))
    fourth = ((trial.table.target - 0.5 * first + 2 * second - 1.5 * third - 7) / 3).round(3)
    trial.table = trial.table.assign(first=first, second=second, third=third, fourth=fourth)
    return ["first", "second", "third", "fourth"]


@fault("target-formula", REGRESSION)
def hours_between_two_times(trial: Trial) -> list[str]:
    opened = pd.to_datetime(trial.table.date) + pd.to_timedelta(
        trial.random.integers(1440, size=len(trial.table)), "min"
    )
    closed = opened + pd.to_timedelta((trial.table.target * 3600).round(), "s")
    trial.table = trial.table.assign(opened=opened.astype(str), closed=closed.astype(str))
    return ["opened", "closed"]


@fault("target-formula", BINARY)
def stock_meets_demand(trial: Trial) -> list[str]:
    demand, spare = trial.random.integers(20, 400, len(trial.table)), trial.random.integers(9, size=len(trial.table))
    trial.table = trial.table.assign(
        demand=demand, stock=np.where(trial.table.target, demand + spare, demand - 1 - spare)
    )
    return ["demand", "stock"]


@fault("missingness-reveals-target", CLASSES)
def filled_for_one_class(trial: Trial) -> list[str]:
    filled = (trial.score == trial.score.max()) & trial.some(0.4)
    trial.table["follow_up"] = np.where(filled, trial.random.choice(["call", "letter"], len(filled)), None)
    return ["follow_up"]


@fault("missingness-reveals-target", REGRESSION)
def blank_when_high(trial: Trial) -> list[str]:
    trial.table.loc[trial.score > np.quantile(trial.score, 0.75), "m5"] = np.nan
    return ["m5"]


@fault("identifier-as-predictor")
def shuffled_serial_numbers(trial: Trial) -> list[str]:
    trial.table["serial"] = 70_000 + 10 * trial.random.permutation(len(trial.table) * 5 // 4)[: len(trial.table)]
    return ["serial"]


@fault("identifier-as-predictor")
def file_names(trial: Trial) -> list[str]:
    trial.table["file"] = labels("scan_", trial.random.permutation(len(trial.table)))
    return ["file"]


@fault("fitted-before-split")
def scaled_on_all_rows(trial: Trial) -> list[str]:
    trial.table["m5"] = ((trial.table.m5 - trial.table.m5.mean()) / trial.table.m5.std()).round(4)
    return ["m5"]


@fault("fitted-before-split")
def mean_in_the_gaps(trial: Trial) -> list[str]:
    trial.table.loc[trial.pick(max(len(trial.table) // 20, 3)), "m5"] = np.nan
    trial.table["m5"] = trial.table.m5.fillna(trial.table.m5.mean())
    return ["m5"]


@fault("fitted-before-split")
def rounded_mean_in_the_gaps(trial: Trial) -> list[str]:
    ages = pd.Series(trial.random.integers(18, 90, len(trial.table))).mask(trial.some(0.15))
    trial.table["age"] = ages.fillna(round(ages.mean(), 1))
    return ["age"]


@fault("fitted-before-split")
def centred_then_filled_with_zero(trial: Trial) -> list[str]:
    values = trial.table.m5.mask(trial.some(0.15))
    trial.table["m5"] = (values - values.mean()).fillna(0).round(5)
    return ["m5"]


@fault("order-reveals-target")
def sorted_by_target(trial: Trial) -> None:
    trial.table = trial.table.iloc[np.argsort(trial.score + trial.noise(0.5))]


@fault("redundant-predictors")
def same_in_other_units(trial: Trial) -> list[str]:
    trial.table["m0_feet"] = (3.28 * trial.table.m0 + trial.noise(0.1 * trial.table.m0.std())).round(2)
    return ["m0", "m0_feet"]
