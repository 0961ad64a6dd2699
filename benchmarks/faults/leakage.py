"""Predictors that know too much."""

import numpy as np
import pandas as pd

from benchmarks.faults.planting import BINARY, CLASSES, REGRESSION, fault
from benchmarks.tables import labels
from benchmarks.trials import Trial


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
