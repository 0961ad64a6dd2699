"""Which table version is the current one. It is current when its recipe is today's; nothing marks it stale."""

from typing import Any, TypedDict

from django.db.models import QuerySet

from registry.core.hashing import checksum
from registry.experiments.models import Experiment
from registry.experiments.refusals import Blocked
from registry.seal import sides
from registry.seal.columns import Marks
from registry.tables.layout import Layout
from registry.tables.models import Action, Purpose, Setup, Source, TableVersion


class Recipe(TypedDict):
    """All that a table version is made from."""

    layout: dict[str, Any]
    sides: sides.Snapshot
    #: How many of the experiment's decisions apply. They are only ever added to.
    decisions: int
    #: Label columns whose recodes wait, on sealed rows, until the test is scored.
    blind: list[str]
    maturity: float | None


def current_setup(experiment: Experiment) -> Setup | None:
    return experiment.setups.last()


def current_layout(experiment: Experiment) -> Layout:
    setup = current_setup(experiment)
    return Layout.from_json(setup.layout) if setup else Layout()


def recipe_for(experiment: Experiment, layout: Layout) -> Recipe:
    recoded = set(experiment.decisions.filter(action=Action.RECODE).values_list("column", flat=True))
    labels = set(filter(Marks.of(experiment).is_label, recoded)) if recoded else set()
    return Recipe(
        layout=layout.as_json(),
        sides=sides.snapshot(experiment),
        decisions=experiment.decisions.count(),
        blind=sorted(labels | recoded & set(layout.label_columns)),
        maturity=experiment.contract().maturity,
    )


def latest_version(experiment: Experiment) -> TableVersion | None:
    return experiment.table_versions.last()


def current_version(experiment: Experiment) -> TableVersion | None:
    """The latest version, unless there is none or a rebuild is due."""
    latest = latest_version(experiment)
    is_current = latest and latest.recipe_checksum == checksum(recipe_for(experiment, current_layout(experiment)))
    return latest if is_current else None


def require_version(experiment: Experiment) -> TableVersion:
    if version := current_version(experiment):
        return version
    require_table(experiment)
    raise Blocked("The table is being rebuilt after a change. Try again in a moment.")


def require_table(experiment: Experiment) -> TableVersion:
    """The latest version, current or not."""
    if version := latest_version(experiment):
        return version
    raise Blocked("There is no table yet. Upload one first.")


def supplements(version: TableVersion) -> QuerySet[Source]:
    """Test rows and test labels supplied since this version. Supplying them amends nothing."""
    later = Source.objects.filter(experiment=version.experiment_id, setup__number__gt=version.setup.number)
    return later.filter(purpose__in=[Purpose.TEST, Purpose.LABELS]).order_by("setup__number")
