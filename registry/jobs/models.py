import uuid

from django.db import models
from django.utils import timezone


class JobQuerySet(models.QuerySet["Job"]):
    def unfinished(self) -> JobQuerySet:
        return self.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING])


class Job(models.Model):
    """A piece of background work. This row is the truth about it; a Celery message only wakes a worker."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    experiment_id = models.UUIDField()
    actor_id = models.UUIDField(null=True)
    name = models.CharField(max_length=100)
    queue = models.CharField(max_length=20)
    arguments = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    progress = models.FloatField(default=0)
    message = models.TextField(blank=True)
    error = models.TextField(blank=True)
    result = models.JSONField(null=True)
    #: Rises with every claim, so that a worker which has lost the job can no longer change it.
    attempt = models.PositiveIntegerField(default=0)
    interruptions = models.PositiveIntegerField(default=0)
    lease_ends_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        ordering = ["created_at"]
        indexes = [
            models.Index(fields=["state", "queue", "created_at"], name="jobs_by_state"),
            models.Index(fields=["experiment_id", "created_at"], name="jobs_by_experiment"),
        ]
        constraints = [
            models.CheckConstraint(condition=~models.Q(state="failed", error=""), name="failed_job_has_a_reason"),
            models.CheckConstraint(
                condition=~models.Q(state="running", lease_ends_at=None), name="running_job_has_a_lease"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.name} ({self.state})"

    @property
    def ended(self) -> bool:
        return self.state in (self.State.DONE, self.State.FAILED)
