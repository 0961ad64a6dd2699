"""Starting runs, and recording their results."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from django.core.files import File

from registry.core.errors import InputError
from registry.core.hashing import checksum
from registry.core.learning import BASELINES, CANDIDATES, Workflow
from registry.core.reading import ReadSettings
from registry.experiments.acting import Event, acting
from registry.experiments.jobs import jobs_of
from registry.experiments.models import Experiment, User
from registry.experiments.permissions import May, authorise
from registry.experiments.refusals import Blocked
from registry.jobs.actions import enqueue
from registry.runs import standing, uploads
from registry.runs.basis import Basis, require_basis
from registry.runs.models import Kind, Result, Run

STARTED = Event("run.started", "started run {run}, “{name}”")
RECORDED = Event("run.recorded", "got the result of run {run}, which is {standing}")

MOST_UNFINISHED = 50
LONGEST_SETTINGS = 10_000


def start_run(*, actor: User, experiment: Experiment, ladder: bool = False, **wanted: Any) -> Run:
    """Queue a built-in model on the saved folds, or on every design. `wanted` is as `Basis.workflow` takes it."""
    with acting(actor, experiment, May.WRITE):
        basis = require_basis(experiment, needs_folds=not ladder)
        workflow = basis.workflow(**wanted)
        if ladder and workflow.model not in CANDIDATES:
            raise InputError("The ladder takes a candidate, and scores a baseline beside it.", setting="model")
        return _start(actor, basis, Kind.LADDER if ladder else _kind_of(workflow), workflow.label, workflow)


def start_planned_runs(*, actor: User, experiment: Experiment) -> list[Run]:
    """Queue whatever the plan names that has not been run, as far as the budget goes."""
    with acting(actor, experiment, May.WRITE):
        basis = require_basis(experiment)
        if not basis.plan:
            raise Blocked("No plan is frozen yet, so none names the models to run.")
        if not (workflows := standing.still_to_run(basis)):
            raise Blocked("Every built-in model that the plan names and its budget allows has been started.")
        return [_start(actor, basis, _kind_of(workflow), workflow.label, workflow) for workflow in workflows]


def upload_run(
    *,
    actor: User,
    experiment: Experiment,
    file: File[bytes],
    name: str,
    feature_set: str = "",
    features: Sequence[str] = (),
    settings: Mapping[str, Any] | None = None,
    libraries: Mapping[str, str] | None = None,
    git_commit: str = "",
    fold_registry: int | None = None,
    read_settings: ReadSettings | None = None,
) -> Run:
    """Check out-of-fold predictions against the saved folds and queue their scoring.

    A refused file costs nothing, and the same file for the same model is the same run.
    """
    authorise(actor, experiment, May.WRITE)
    basis = require_basis(experiment)
    if fold_registry:
        _require_folds_in_use(basis, fold_registry)
    workflow = Workflow(name, storable(settings, "settings"), basis.features(feature_set, features), basis.seed)
    provenance = {"libraries": storable(libraries, "libraries"), "git_commit": git_commit}
    stored, provenance["sha256"] = uploads.keep_checked(basis, file, read_settings)
    with acting(actor, experiment, May.WRITE):
        if require_basis(experiment).identity != basis.identity:
            raise Blocked("The plan, table or folds changed while the file was being checked. Send it again.")
        if earlier := _uploaded_before(basis, workflow, stored):
            return earlier
        return _start(actor, basis, Kind.UPLOADED, name, workflow, predictions_file=stored, provenance=provenance)


def record_result(*, run: Run, summary: dict[str, Any], headline: dict[str, Any]) -> Result:
    """The caller holds the lock. The budget is charged here, since a run that never ends has shown nobody anything."""
    departures = [*run.departures, *standing.departures_at_end(run)]
    result = Result.objects.create(
        run=run, departures=departures, headline=headline, summary=summary, checksum=checksum(summary)
    )
    RECORDED.record(
        run.experiment,
        run.author,
        run=run.number,
        exploratory=bool(departures),
        standing="exploratory" if departures else "confirmatory",
        departures=departures,
        plan_version=run.plan.number if run.plan else None,
        checksum=result.checksum,
    )
    return result


def _start(actor: User, basis: Basis, kind: Kind, name: str, workflow: Workflow, **more: Any) -> Run:
    experiment = basis.experiment
    if jobs_of(experiment).filter(name="run").unfinished().count() >= MOST_UNFINISHED:
        raise Blocked(f"{MOST_UNFINISHED} runs are waiting already. Let some finish, or cancel them.")
    number = experiment.runs.count() + 1
    if kind == Kind.BASELINE:
        workflow = replace(workflow, features=workflow.columns)
    run = Run.objects.create(
        experiment=experiment,
        number=number,
        kind=kind,
        name=name,
        author=actor,
        plan=basis.plan,
        table_version=basis.version,
        fold_registry=None if kind == Kind.LADDER else basis.registry,
        workflow_json=workflow.as_json(),
        feature_set=basis.name_of(workflow.features),
        terms_json=basis.terms.as_json(),
        departures=standing.departures_at_start(basis, kind, workflow),
        uses_budget=not (kind == Kind.BASELINE and standing.is_the_baseline(basis, workflow)),
        job_id=enqueue("run", experiment_id=experiment.id, actor_id=actor.id, number=number).id,
        **more,
    )
    STARTED.record(experiment, actor, run=number, type=kind.value, private={"name": name})
    return run


def _require_folds_in_use(basis: Basis, number: int) -> None:
    assert basis.registry
    if not basis.experiment.fold_registries.filter(number=number, checksum=basis.registry.checksum).exists():
        raise Blocked(
            f"These predictions were made on fold registry {number}, but runs now use number {basis.registry.number}. "
            "Fetch the splits again, and predict on those."
        )


def _uploaded_before(basis: Basis, workflow: Workflow, predictions: str) -> Run | None:
    footing = {"plan": basis.plan, "table_version": basis.version, "fold_registry": basis.registry}
    scored = basis.experiment.runs.filter(predictions_file=predictions, result__isnull=False, **footing)
    return scored.filter(workflow_json=workflow.as_json(), terms_json=basis.terms.as_json()).first()


def _kind_of(workflow: Workflow) -> Kind:
    return Kind.BASELINE if workflow.model in BASELINES else Kind.CANDIDATE


def storable(given: Mapping[str, Any] | None, setting: str) -> dict[str, Any]:
    """Free-form JSON, held to what every database keeps."""
    try:
        text = json.dumps(dict(given or {}), allow_nan=False, ensure_ascii=False).encode()
    except ValueError:
        raise InputError(f"The {setting} must hold finite numbers and valid text.", setting=setting) from None
    if len(text) > LONGEST_SETTINGS or b"\\u0000" in text:
        message = f"The {setting} must fit in {LONGEST_SETTINGS:,} bytes of JSON, with no null character."
        raise InputError(message, setting=setting)
    return json.loads(text)
