"""Scoring the final test: the one moment at which the frozen plan meets the sealed labels."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from registry.core import arrays
from registry.core.claims import Claim
from registry.core.learning import Workflow, fit_predict
from registry.core.reading import ReadSettings
from registry.core.roles import Roles
from registry.core.scoring import METRICS, Predictions, resampling_units, score_predictions
from registry.core.scoring.files import read_predictions
from registry.core.table import ID, has
from registry.folds.registries import late_labels
from registry.plans.models import PlanVersion
from registry.release import discretion
from registry.release.held import HeldRows
from registry.release.models import Submission
from registry.release.workflows import as_fittable
from registry.runs.basis import Basis
from registry.runs.loading import load_study
from registry.seal import rows
from registry.seal.columns import Marks
from registry.seal.files import shelf

Json = dict[str, Any]


def read_file(held: HeldRows, path: Path, settings: ReadSettings | None) -> Predictions:
    """Check a file against the test's IDs and development's classes. No sealed label is read."""
    plan, target = held.plan, held.roles.target
    development = rows.development(plan.table_version.file, [target])
    return read_predictions(
        path,
        Basis.of(plan).terms.target(development[target]),
        held.table[ID],
        settings=settings,
        refused_ids={"is development data": development[ID]},
        needs_probabilities=METRICS[plan.choices["metric"]].needs_probabilities,
    )


def evaluate(held: HeldRows, submission: Submission, workflow: Json) -> Json:
    """The scores, and how many rows the baseline and any refit were trained on."""
    plan, roles, terms, test = held.plan, held.roles, Basis.of(held.plan).terms, held.labelled()
    refitted = [] if submission.file else workflow["features"]
    study = load_study(plan.table_version, terms, [*terms.baseline.columns, *refitted])
    train = study.table.filter(arrays.from_numpy(~_late(plan, study.table, test)))

    def predict(model: Workflow) -> Predictions:
        history = _history(study.table, test, roles)
        return fit_predict(model, train, test, roles=roles, target=study.target, history=history)

    lodged = Predictions.from_table(shelf.read_table(submission.file)) if submission.file else None
    marks = Marks.of(plan.experiment)
    scores = score_predictions(
        target=study.target,
        labels=test[roles.target],
        predictions=lodged or predict(as_fittable(workflow)),
        baseline=predict(terms.baseline),
        units=resampling_units(test, roles, terms.claim, terms.protect),
        metrics=[plan.choices["metric"], *plan.choices["secondary_metrics"]],
        subgroups={name: test[name] for name in plan.choices["subgroups"] if not marks.is_label(name)},
        seed=plan.choices["seed"],
    )
    training = {"rows": train.num_rows, "late_labels": study.table.num_rows - train.num_rows}
    baseline = {"model": terms.baseline.model, "label": terms.baseline.label}
    return {**discretion.without_single_rows(scores), "training": training, "baseline": baseline}


def _late(plan: PlanVersion, development: pa.Table, test: pa.Table) -> np.ndarray:
    """The development rows whose label missed the fit cutoff. A later test that came after the folds sets its own."""
    roles, registry = plan.table_version.roles, plan.fold_registry
    if registry.fold_design.cutoff or not (plan.task_card.claim == Claim.FUTURE and roles.date and roles.label_time):
        return late_labels(registry, development)
    return ~(arrays.numbers(development[roles.label_time]) <= np.nanmin(arrays.numbers(test[roles.date])))


def _history(development: pa.Table, test: pa.Table, roles: Roles) -> pa.Table:
    """What persistence may look up, each value only from the time at which it was known."""
    names = [name for name in roles.columns("target", "label_time", "date", "group", "site") if has(test, name)]
    earlier = development.select(names)
    return pa.concat_tables([earlier, test.select(names).cast(earlier.schema)])
