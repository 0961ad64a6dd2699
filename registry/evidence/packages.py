"""Asking for an evidence package, and handing it over."""

from datetime import timedelta

from django.http import FileResponse
from django.utils import timezone

from registry.evidence.models import Package, Variant
from registry.experiments.acting import Event, locked
from registry.experiments.jobs import jobs_of
from registry.experiments.models import Experiment, User
from registry.experiments.permissions import May, authorise
from registry.experiments.refusals import Blocked
from registry.jobs.actions import enqueue
from registry.jobs.models import Job
from registry.ledger.chain import entries
from registry.seal.files import shelf

BUILD = "package"
TIME_TO_FETCH = timedelta(minutes=5)
BUILT = Event("package.built", "built an evidence package ({variant}) as of entry {entry}")


def needed_for(variant: str) -> May:
    return May.READ_ROWS if variant == Variant.FULL else May.READ


def request_package(*, actor: User | None, experiment: Experiment, variant: str) -> Job:
    """The job that builds it, or that built it if it is up to date. With no actor, a link let the caller in."""
    with locked(experiment):
        if actor:
            authorise(actor, experiment, needed_for(variant))
        last = last_job(experiment, variant)
        if last and (last.state == Job.State.QUEUED or (last.state == Job.State.DONE and current(experiment, variant))):
            return last
        if last and not last.ended and not actor:
            return last
        return enqueue(BUILD, experiment_id=experiment.id, actor_id=actor.id if actor else None, variant=variant)


def last_job(experiment: Experiment, variant: str) -> Job | None:
    return jobs_of(experiment).filter(name=BUILD, arguments__variant=variant).first()


def latest(experiment: Experiment, variant: str) -> Package | None:
    return experiment.packages.filter(variant=variant).last()


def current(experiment: Experiment, variant: str) -> Package | None:
    """The latest package, unless the ledger has since recorded something other than the building of packages."""
    package = latest(experiment, variant)
    is_behind = package and entries(experiment.id).filter(number__gt=package.entry).exclude(kind=BUILT.kind).exists()
    return None if is_behind else package


def for_visitors(experiment: Experiment, variant: str) -> Package | None:
    """Never an old one, or a direct link could pass off an earlier verdict as today's."""
    just_built = experiment.packages.filter(variant=variant, created_at__gt=timezone.now() - TIME_TO_FETCH)
    return current(experiment, variant) or just_built.last()


def as_download(package: Package | None) -> FileResponse:
    if not package:
        raise Blocked("No up-to-date package has been built. Ask for one first.")
    file = shelf.path(package.file).open("rb")
    headers = {"Cache-Control": "no-store"}
    return FileResponse(
        file, as_attachment=True, filename=str(package), content_type="application/zip", headers=headers
    )
