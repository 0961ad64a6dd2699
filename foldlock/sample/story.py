"""The sample's path, taken through the same actions as any other experiment's."""

import time
from pathlib import Path
from typing import Any

from django.core.files.base import ContentFile

from audit.status import latest_audit
from foldlock.sample import orchards, texts
from foldlock.sample.cast import Cast
from predictors import actions as predictors
from predictors.register import Register
from registry.core.errors import InputError
from registry.evidence import packages
from registry.evidence.models import Variant
from registry.experiments import actions as experiments
from registry.experiments.jobs import jobs_of
from registry.experiments.members import add_member
from registry.experiments.models import Experiment
from registry.folds import actions as folds
from registry.jobs.models import Job
from registry.jobs.running import run_queued
from registry.plans import actions as plans
from registry.release import releasing, requesting
from registry.release.calls import Call
from registry.reviews import actions as reviews
from registry.reviews.models import State
from registry.runs import actions as runs
from registry.seal.access import Caller
from registry.seal.files import shelf
from registry.tables import decisions, selections, sources
from registry.tables.models import Action

TITLE = "Apple yield (synthetic sample)"


def load() -> list[str]:
    """Make sure that the sample is here, stopped part-way, and say how to sign in."""
    cast = Cast.gather()
    if not Experiment.objects.visible_to(cast.owner).exists():
        begin(cast)
    return [f"To try “{TITLE}”, sign in as any of these:", *cast.sign_in_lines()]


def begin(cast: Cast) -> Experiment:
    """Go as far as an audit with work left in it, and one decision in the reviewer's inbox."""
    # Another sample on the same rows would rightly be reported as reusing this one's test.
    seed = Experiment.objects.visible_to(cast.owner).count()
    experiment = experiments.create_experiment(actor=cast.owner, title=TITLE, claim="new-group")
    for role in ("analyst", "reviewer", "viewer"):
        add_member(actor=cast.owner, experiment=experiment, username=getattr(cast, role).username, role=role)
    analyst: dict[str, Any] = {"actor": cast.analyst, "experiment": experiment}
    experiments.save_task_card(**analyst, based_on=None, changes=texts.TASK_CARD)
    experiments.save_contract(**analyst, based_on=None, changes=texts.CONTRACT)
    file = ContentFile(orchards.table(seed), name="synthetic_orchards.csv")
    sources.upload(actor=cast.reviewer, experiment=experiment, file=file, settings={}, wanted={"roles": orchards.ROLES})
    settle(experiment)
    for hypothesis in texts.PREDICTORS:
        predictors.add_predictor(**analyst, changes=hypothesis)
    names = [hypothesis["predictor"] for hypothesis in texts.PREDICTORS]
    predictors.save_feature_set(**analyst, name="primary", based_on=None, changes={"predictors": names})
    folds.reserve(**analyst, design={"fraction": 0.25, "seed": 1})
    settle(experiment)
    unweighed, evidence = _rows_of(experiment, "missing-target"), "These trees were picked before they were weighed."
    decisions.propose(**analyst, action=Action.EXCLUDE, picked=unweighed, reason="target_missing", evidence=evidence)
    return experiment


def finish(cast: Cast, experiment: Experiment) -> None:
    """Do what a visitor would: repair the table, freeze the plan, compare models, and score the best of them."""
    analyst: dict[str, Any] = {"actor": cast.analyst, "experiment": experiment}
    _repair(experiment, analyst)
    _approve_all(cast, experiment)
    folds.save_folds(**analyst, design={})
    settle(experiment)
    plans.submit_plan(**analyst)
    _approve_all(cast, experiment)
    runs.start_planned_runs(**analyst)
    settle(experiment)
    requesting.request_release(**analyst, model="linear", reason="It is the simplest candidate that beat the baseline.")
    _approve_all(cast, experiment)
    releasing.release(call=Call(experiment.id, Caller(cast.analyst, "foldlock demo"), "score"), experiment=experiment)
    settle(experiment)


def package(cast: Cast, experiment: Experiment) -> Path:
    packages.request_package(actor=cast.analyst, experiment=experiment, variant=Variant.FULL)
    settle(experiment)
    return shelf.path(experiment.packages.latest("id").file)


def settle(experiment: Experiment) -> None:
    """Run the waiting jobs here, and wait for any that a worker took first."""
    while run_queued() or jobs_of(experiment).unfinished().exists():
        time.sleep(0.02)
    if failed := jobs_of(experiment).filter(state=Job.State.FAILED).first():
        raise InputError(f"The sample stopped at its “{failed.name}” job: {failed.error}")


def _repair(experiment: Experiment, analyst: dict[str, Any]) -> None:
    copies, misdated = _rows_of(experiment, "duplicate-id"), _rows_of(experiment, "invalid-date")
    decisions.settle_duplicates(**analyst, picked=copies, way="keep-one", evidence="One sheet was typed in twice.")
    date: dict[str, Any] = {
        "column": "survey_date",
        "value": orchards.MEANT_DATE,
        "evidence": "Day and month were swapped.",
    }
    decisions.propose(**analyst, action=Action.CORRECT, picked=misdated, **date)
    probe: dict[str, Any] = {
        "column": "soil_moisture_pct",
        "old": orchards.PROBE_FAULT,
        "evidence": "It is the probe's fault code.",
    }
    decisions.propose(**analyst, action=Action.RECODE, picked=decisions.Picked(), **probe)
    leak = next(entry for entry in Register(experiment).entries if entry.predictor == orchards.LEAK)
    predictors.save_predictor(
        **analyst, predictor_id=leak.subject_id, based_on=leak.number, changes=texts.LEAK_REJECTED
    )


def _rows_of(experiment: Experiment, check: str) -> decisions.Picked:
    audit = latest_audit(experiment)
    assert audit
    return decisions.Picked(selection=selections.token(audit.findings.get(check_name=check).rows))


def _approve_all(cast: Cast, experiment: Experiment) -> None:
    for proposal in experiment.proposals.open():
        reviews.review(actor=cast.reviewer, proposal=proposal, outcome=State.APPROVED, checksum=proposal.checksum)
    settle(experiment)
