"""An experiment's jobs, and the actions that its members take on them."""

from uuid import UUID

from django.shortcuts import get_object_or_404

from registry.experiments.acting import Event, acting
from registry.experiments.models import Experiment, User
from registry.experiments.permissions import May
from registry.experiments.refusals import Blocked
from registry.jobs import actions
from registry.jobs.models import Job, JobQuerySet
from registry.jobs.running import Run

CANCELLED = Event("job.cancelled", "cancelled a “{name}” job")
RETRIED = Event("job.retried", "retried a “{name}” job")


def jobs_of(experiment: Experiment) -> JobQuerySet:
    return Job.objects.filter(experiment_id=experiment.id).order_by("-created_at")


def experiment_of(run: Run) -> Experiment:
    return Experiment.objects.get(id=run.experiment_id)


def actor_of(run: Run) -> User:
    """For a job that only a member can ask for."""
    return User.objects.get(id=str(run.actor_id))


def cancel_job(*, actor: User, experiment: Experiment, job_id: UUID) -> Job:
    job = get_object_or_404(jobs_of(experiment), id=job_id)
    with acting(actor, experiment, _needed(actor, job)):
        if job.ended:
            raise Blocked("This job has ended already.")
        actions.cancel(job)
        CANCELLED.record(experiment, actor, job=str(job.id), name=job.name)
    job.refresh_from_db()
    return job


def retry_job(*, actor: User, experiment: Experiment, job_id: UUID) -> Job:
    job = get_object_or_404(jobs_of(experiment), id=job_id)
    with acting(actor, experiment, _needed(actor, job)):
        if job.state != Job.State.FAILED:
            raise Blocked("Only a job that has failed can be tried again.")
        actions.retry(job)
        RETRIED.record(experiment, actor, job=str(job.id), name=job.name)
    job.refresh_from_db()
    return job


def _needed(actor: User, job: Job) -> May:
    return May.UPLOAD if job.actor_id == actor.id else May.WRITE
