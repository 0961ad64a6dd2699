"""Departures from the register and the target contract."""

from audit.checks import Registered
from benchmarks.faults.planting import BINARY, fault
from benchmarks.trials import Trial
from registry.core.derivation import Derivation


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
