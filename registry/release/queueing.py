"""When this app's two jobs are queued."""

from typing import Any
from uuid import UUID

from audit.models import Audit
from registry.jobs.actions import enqueue
from registry.jobs.models import Job, JobQuerySet
from registry.release.models import Submission
from registry.seal.models import Round, State
from registry.tables.models import TableVersion

SCORE, DETECT_REUSE = "score", "detect-reuse"


def scoring_jobs(round: Round) -> JobQuerySet:
    return Job.objects.filter(experiment_id=round.experiment_id, name=SCORE, arguments__round=round.number)


def queue_scoring(submission: Submission, *, without_pending: bool = False) -> Job:
    """Share the job that is under way, if one is."""
    under_way = scoring_jobs(submission.round).unfinished().filter(arguments__without_pending=without_pending)
    return under_way.first() or _enqueue_scoring(submission, without_pending)


def queue_reuse_detection(experiment_id: UUID) -> None:
    enqueue(DETECT_REUSE, experiment_id=experiment_id)


def after_table_version(instance: TableVersion, raw: bool, **signal: Any) -> None:
    """Rows may have been exposed, or put in a test, if their sides or their sources are new."""
    if raw or not instance.recipe["sides"]["placements"]:
        return
    before = TableVersion.objects.filter(experiment=instance.experiment_id, number=instance.number - 1).first()
    if not before or (before.setup_id, before.recipe["sides"]) != (instance.setup_id, instance.recipe["sides"]):
        queue_reuse_detection(instance.experiment_id)


def after_audit(instance: Audit, raw: bool, **signal: Any) -> None:
    """Predictions that were lodged early are scored once their labels have arrived and been audited."""
    lodged = Submission.objects.filter(round__experiment=instance.experiment_id, round__state=State.OPENED)
    if not raw and (submission := lodged.first()):
        _enqueue_scoring(submission, without_pending=False)


def _enqueue_scoring(submission: Submission, without_pending: bool) -> Job:
    round = submission.round
    arguments = {"round": round.number, "without_pending": without_pending}
    return enqueue(SCORE, experiment_id=round.experiment_id, actor_id=submission.author_id, **arguments)
