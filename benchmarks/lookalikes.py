"""Honest tables that resemble a fault. An error or warning on any of them is a false alarm."""

from collections.abc import Callable

import numpy as np

from benchmarks.trials import Trial
from registry.core.claims import Task

LOOKALIKES: dict[str, Callable[[Trial], None]] = {}


def lookalike(change: Callable[[Trial], None]) -> Callable[[Trial], None]:
    LOOKALIKES[change.__name__] = change
    return change


@lookalike
def unchanged(trial: Trial) -> None:
    """The generator's own table."""


@lookalike
def good_instruments(trial: Trial) -> None:
    laser = trial.score + trial.noise(0.8)
    trial.table = trial.table.assign(laser=laser.round(3), laser_again=(laser + trial.noise(0.02)).round(3))


@lookalike
def awkward_distributions(trial: Trial) -> None:
    random, size = trial.random, len(trial.table)
    trial.table = trial.table.assign(
        snow=(random.exponential(6, size) * trial.some(0.2)).round(1),
        wealth=(1_000 * random.pareto(1.2, size)).round(),
        z_score=trial.noise().round(3),
        growth=(trial.noise() * trial.some(0.6)).round(2),
        visits=random.poisson(2, size),
        change=random.integers(-1, 2, size),
        percent=np.minimum(random.normal(85, 12, size), 99).round(),
        age=np.where(trial.some(0.3), 5 * random.integers(4, 14, size), random.integers(18, 70, size)),
        rating=random.binomial(8, 0.5, size),
    )


@lookalike
def questionnaire(trial: Trial) -> None:
    mood = trial.noise()
    answers = {f"q{number}": np.clip(3 + 0.7 * mood + trial.noise(), 1, 5).round() for number in range(5)}
    trial.table = trial.table.drop(columns=trial.predictors).assign(**answers, q0_squared=answers["q0"] ** 2)


@lookalike
def few_predictors_that_go_together(trial: Trial) -> None:
    size = trial.noise()
    parts = {name: (50 + 9 * size + trial.noise(0.3)).round(2) for name in ("length", "width", "height")}
    trial.table = trial.table.drop(columns=trial.predictors).assign(**parts)


@lookalike
def smooth_effect_of_a_count(trial: Trial) -> None:
    hour = trial.random.integers(24, size=len(trial.table))
    trial.table["hour"] = hour
    trial.set_target(trial.score + 1.5 * np.sin(hour * np.pi / 12))


@lookalike
def sites_with_their_own_level(trial: Trial) -> None:
    trial.set_target(trial.score + trial.table.site.factorize()[0] / 1.5)
    trial.split_at_random()
    # With coordinates, a site's level would be true autocorrelation on the map.
    trial.roles = {"ignore": list(trial.roles)}


@lookalike
def last_years_count(trial: Trial) -> None:
    if trial.shape.task is Task.REGRESSION:
        level = np.exp(1 + trial.noise(0.7)) * trial.some(0.7)
        trial.table = trial.table.assign(target=trial.random.poisson(level), last_year=trial.random.poisson(level))


@lookalike
def traits_of_whole_plots(trial: Trial) -> None:
    plot = trial.table.group.factorize()[0]
    trial.table["elevation"] = trial.random.uniform(0, 900, plot.max() + 1).round(1)[plot]
    trial.set_target(trial.noise(0.2) + trial.random.standard_normal(plot.max() + 1)[plot])
    trial.table = trial.table.drop(columns=["fold", "partition"], errors="ignore")


@lookalike
def exclusions_at_random(trial: Trial) -> None:
    trial.table.loc[trial.some(0.05), ["excluded", "exclusion_reason"]] = ["yes", "source_qa_failed"]


@lookalike
def forecast_in_order(trial: Trial) -> None:
    if trial.shape.split:
        trial.put_in_time_order()
