"""The development rows and saved folds that a run works on."""

from collections.abc import Iterable

from registry.core.learning.evaluation import Study
from registry.core.splitting import Folds, Split
from registry.folds.models import FoldRegistry
from registry.folds.registries import folds_for
from registry.runs.models import Kind, Run
from registry.runs.terms import Terms
from registry.seal import rows
from registry.tables.models import TableVersion


def load_study(version: TableVersion, terms: Terms, columns: Iterable[str] = ()) -> Study:
    roles = version.roles
    needed = [*roles.columns("target", "label_time"), *roles.open_columns, *(terms.protect or ()), *columns]
    table = rows.development(version.file, needed)
    return Study(table, roles, terms.target(table[roles.target]))


def study_of(run: Run) -> Study:
    terms = run.terms
    return load_study(run.table_version, terms, [*run.workflow.features, *terms.baseline.columns, *terms.subgroups])


def splits_of(run: Run, study: Study) -> list[Split]:
    assert run.fold_registry
    return saved_splits(run.fold_registry, study, first_repeat=run.kind == Kind.UPLOADED)


def saved_splits(registry: FoldRegistry, study: Study, *, first_repeat: bool) -> list[Split]:
    """A file has one prediction for each row, so it covers only the first repeat."""
    folds = folds_for(registry, study.table)
    splits = (Folds(folds.design, folds.repeats[:1]) if first_repeat else folds).splits()
    return [split for split in splits if len(split.validation)]
