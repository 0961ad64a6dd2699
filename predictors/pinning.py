"""Remembering what a plan froze, for the serving check."""

from predictors.models import Pin
from predictors.register import snapshot
from registry.experiments.models import Experiment
from registry.tables.models import TableVersion


def pin(experiment: Experiment, table_version: TableVersion) -> Pin:
    """The caller holds the experiment's lock, and records the freeze."""
    return Pin.objects.create(experiment=experiment, table_version=table_version, register=snapshot(experiment))
