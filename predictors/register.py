"""The register as it stands, and the forms in which later steps take it."""

from collections.abc import Hashable, Iterable
from functools import cached_property, lru_cache
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.http import Http404

from predictors import eligibility
from predictors.declaring import declarations
from predictors.eligibility import Columns
from predictors.models import Entry, FeatureSet
from registry.core import hashing
from registry.experiments.models import Experiment
from registry.seal.columns import Marks
from registry.tables.layout import Layout
from registry.tables.models import TableVersion
from registry.tables.versions import latest_version


def latest_entries(experiment: Experiment) -> QuerySet[Entry]:
    later = Entry.objects.filter(subject=OuterRef("subject"), number__gt=OuterRef("number"))
    return experiment.predictor_entries.filter(~Exists(later)).order_by("subject_id")


def latest_sets(experiment: Experiment) -> QuerySet[FeatureSet]:
    later = FeatureSet.objects.filter(experiment=experiment, name=OuterRef("name"), number__gt=OuterRef("number"))
    return experiment.feature_sets.filter(~Exists(later)).order_by("-primary", "name")


class Register:
    """One reading of the register. Each part is fetched when first needed, and then kept."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment

    @cached_property
    def entries(self) -> list[Entry]:
        return list(latest_entries(self.experiment))

    @cached_property
    def contents(self) -> dict[str, dict[str, Any]]:
        """Each entry's content, by its name."""
        return {entry.predictor: entry.content() for entry in self.entries}

    @cached_property
    def sets(self) -> list[FeatureSet]:
        return [chosen for chosen in latest_sets(self.experiment) if chosen.predictors]

    @cached_property
    def table(self) -> TableVersion | None:
        return latest_version(self.experiment)

    @cached_property
    def columns(self) -> Columns:
        labels = Marks.of(self.experiment).labels
        if not self.table:
            return Columns(labels=labels)
        return Columns(self.table.headers, Layout.from_json(self.table.setup.layout).label_columns, labels)

    @property
    def primary(self) -> FeatureSet | None:
        return next((chosen for chosen in self.sets if chosen.primary), None)

    @property
    def revision(self) -> int:
        """Grows with every change to an entry. A write to many entries names the one that it saw."""
        return max((entry.pk for entry in self.entries), default=0)

    def column_of(self, name: str) -> str:
        return self.columns.of(self.contents[name])

    @cached_property
    def _verdicts(self) -> dict[str, str]:
        return eligibility.verdicts(self.contents.values(), self.columns)

    def why_unusable(self, name: str) -> str:
        return self._verdicts.get(name, "it is not in the register")

    @property
    def usable(self) -> list[Entry]:
        return [entry for entry in self.entries if not self.why_unusable(entry.predictor)]

    @property
    def families(self) -> list[str]:
        return sorted({entry.family for entry in self.entries} - {""}, key=str.casefold)

    def entry(self, predictor_id: int) -> Entry:
        for entry in self.entries:
            if entry.subject_id == predictor_id:
                return entry
        raise Http404

    def feature_set(self, name: str) -> FeatureSet:
        for chosen in self.sets:
            if chosen.name == name:
                return chosen
        raise Http404

    def lacks_column(self, name: str) -> bool:
        return bool(self.table) and not self.columns.find(self.column_of(name))

    def free_columns(self, besides: Iterable[str]) -> list[str]:
        """Columns to suggest to an entry that has none."""
        taken = set(besides)
        return [name for name in self.columns.headers if name not in taken and not self.columns.is_label(name)]

    def described_sets(self) -> list[dict[str, Any]]:
        """A change of target can bar a member without any edit here, so members are judged again on every reading."""
        usable = [(chosen, [name for name in chosen.predictors if not self.why_unusable(name)]) for chosen in self.sets]
        return [
            chosen.content() | {"predictors": names, "columns": [self.column_of(name) for name in names]}
            for chosen, names in usable
            if names
        ]

    def checksum(self) -> str:
        return hashing.checksum([[entry.checksum for entry in self.entries], self.described_sets()])

    @cached_property
    def snapshot(self) -> dict[str, Any]:
        entries = [self.contents[it.predictor] | {"version": it.number, "checksum": it.checksum} for it in self.entries]
        return {"entries": entries, "feature_sets": self.described_sets(), "checksum": self.checksum()}

    @cached_property
    def audit_inputs(self) -> dict[str, Any]:
        """What the checks use, and nothing else. `register` is None until there is a feature set."""
        in_sets = [self.column_of(name) for chosen in self.sets for name in chosen.predictors]
        declared = declarations(list(self.contents.values()), self.columns)
        return declared | {"feature_columns": list(dict.fromkeys(in_sets))} | ({} if in_sets else {"register": None})


def standing_register(experiment: Experiment) -> Register:
    """A reading that is shared, and so must not be written through. One page may ask for it several times."""
    # These records are only ever added to. Their times tell apart two that took one ID after a rollback.
    records = (experiment.predictor_entries, experiment.feature_sets, experiment.table_versions)
    latest = tuple(each.order_by("id").values_list("id", "created_at").last() for each in records)
    return _shared(experiment, latest, Marks.of(experiment).labels)


@lru_cache(maxsize=8)
def _shared(experiment: Experiment, *made_from: Hashable) -> Register:
    return Register(experiment)


def snapshot(experiment: Experiment) -> dict[str, Any]:
    return standing_register(experiment).snapshot


def audit_inputs(experiment: Experiment) -> dict[str, Any]:
    return standing_register(experiment).audit_inputs
