"""Fitting a run's folds, with the help of any idle worker.

The run's own job works through the folds in order. If the first was slow, it offers each of the others as a job,
and takes back every offer that nobody has started by the time it gets there. So it waits only for work that is
under way, and one worker alone gets as far as many.
"""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from threadpoolctl import threadpool_limits

from registry.core.learning import CANDIDATES, Workflow
from registry.core.learning.evaluation import FittedFold, Study
from registry.core.scoring import Predictions
from registry.core.splitting import Split
from registry.jobs import actions, running
from registry.jobs.models import Job
from registry.runs.models import Run
from registry.seal.files import shelf

#: A fold that is quicker than this is done before another worker could have loaded the table.
WORTH_SHARING_SECONDS = 1.0
WAIT_SECONDS = 0.1
WATCH_SECONDS = 2.0


def fit_folds(job: running.Run, run: Run, study: Study, splits: list[Split]) -> list[FittedFold]:
    fitted: dict[int, FittedFold] = {}

    def fit_here(fold: int) -> None:
        job.progress(len(fitted) / (len(splits) + 1), f"Fitting fold {fold + 1} of {len(splits)}")
        with share_of_cores(run.workflow):
            fitted[fold] = study.fit_fold(run.workflow, splits[fold])

    _load_libraries(run.workflow)
    began = time.monotonic()
    fit_here(0)
    is_slow = time.monotonic() - began >= WORTH_SHARING_SECONDS
    offers = _offer(job, run, len(splits)) if is_slow else {}
    for fold in range(1, len(splits)):
        if fold not in offers or _take_back(offers[fold]):
            fit_here(fold)
    for fold in sorted(offers.keys() - fitted.keys()):
        if answer := _wait_for(job, offers[fold], len(fitted) / (len(splits) + 1)):
            fitted[fold] = FittedFold(Predictions.from_table(shelf.read_table(answer["file"])), answer["training"])
        else:
            fit_here(fold)
    return [fitted[fold] for fold in range(len(splits))]


def as_answer(fold: FittedFold) -> dict[str, Any]:
    return {"file": shelf.keep_table(fold.predictions.as_table()), "training": fold.training}


def is_wanted(run: Run) -> bool:
    return Job.objects.filter(id=run.job_id, state=Job.State.RUNNING).exists()


@contextmanager
def only_while_wanted(job: running.Run, run: Run) -> Iterator[None]:
    """Cancel a fold's job if its run is cancelled or fails. Its worker then ends the process."""
    done = threading.Event()

    def watch() -> None:
        while not done.wait(WATCH_SECONDS):
            if not is_wanted(run):
                actions.cancel(job.job, "The run has stopped.")
        connection.close()

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def share_of_cores(workflow: Workflow) -> Any:
    """Two processes that each spin a thread on every core are far slower than two that take half."""
    _load_libraries(workflow)
    fits = Job.objects.filter(queue="fits").unfinished().count()
    sharers = min(fits, settings.JOB_SLOTS["fits"])
    return threadpool_limits(max((os.cpu_count() or 1) // sharers, 1) if sharers > 1 else None)


def _load_libraries(workflow: Workflow) -> None:
    """Loading is no part of a fold's time, and only loaded libraries can have their threads limited."""
    if workflow.model in CANDIDATES:
        import_module("sklearn.ensemble")


@transaction.atomic
def _offer(job: running.Run, run: Run, folds: int) -> dict[int, Job]:
    """The last first, so that other workers start from the far end."""
    about: dict[str, Any] = {"experiment_id": job.experiment_id, "actor_id": job.actor_id, "number": run.number}
    return {fold: actions.enqueue("run-fold", **about, fold=fold) for fold in range(folds - 1, 0, -1)}


def _take_back(offer: Job) -> bool:
    return Job.objects.filter(id=offer.id, state=Job.State.QUEUED).delete()[0] > 0


def _wait_for(job: running.Run, offer: Job, progress: float) -> dict[str, Any] | None:
    """The other worker's answer, or None if it failed or died."""
    job.progress(progress, "Waiting for folds on other workers")
    while not _take_back(offer):
        offer.refresh_from_db()
        if offer.ended:
            return offer.result
        time.sleep(WAIT_SECONDS)
    return None
