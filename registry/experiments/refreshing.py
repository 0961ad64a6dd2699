"""Keeping the table and its audit up to date with whatever they are made from."""

from registry.experiments.models import Experiment, User
from registry.jobs.actions import enqueue
from registry.jobs.models import Job

REFRESH = "refresh"


def queue_refresh(experiment: Experiment, actor: User | None = None) -> Job:
    """Ask for a rebuild and an audit. One that has not started yet will see this change too, so it is shared."""
    waiting = Job.objects.filter(experiment_id=experiment.id, name=REFRESH, state=Job.State.QUEUED)
    # The row lock holds a worker back from claiming the job until this change has committed.
    shared = waiting.select_for_update().first()
    return shared or enqueue(REFRESH, experiment_id=experiment.id, actor_id=actor.id if actor else None)
