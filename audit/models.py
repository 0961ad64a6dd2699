from django.db import models
from django.urls import reverse
from django.utils import timezone

from registry.experiments.models import Experiment
from registry.ledger.guards import AppendOnly
from registry.reviews.models import Review
from registry.tables.models import TableVersion


class Audit(AppendOnly):
    """One run of every check. It is current while the checksum of its inputs is today's."""

    experiment = models.ForeignKey(Experiment, models.PROTECT, related_name="audits")
    number = models.PositiveIntegerField()
    table_version = models.ForeignKey(TableVersion, models.PROTECT, related_name="audits")
    inputs_checksum = models.CharField(max_length=64)
    #: The engine's report, but for its findings, which have rows of their own.
    report = models.JSONField()
    #: Covers the whole report, findings included.
    checksum = models.CharField(max_length=64)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["experiment", "number"], name="audits_are_numbered")]

    def __str__(self) -> str:
        return f"Audit {self.number}"


class Acceptance(AppendOnly):
    """A reviewed reason to live with a warning. It covers the same warning later, unless that has grown."""

    experiment = models.ForeignKey(Experiment, models.PROTECT, related_name="acceptances")
    review = models.OneToOneField(Review, models.PROTECT, related_name="acceptance")
    check_name = models.CharField(max_length=60)
    columns = models.JSONField()
    rows = models.JSONField()
    count = models.PositiveBigIntegerField()
    reason = models.TextField()

    def __str__(self) -> str:
        return f"Acceptance of {self.check_name}"


class FindingQuerySet(models.QuerySet["Finding"]):
    def errors(self) -> FindingQuerySet:
        return self.filter(severity="error")

    def unaccepted_warnings(self) -> FindingQuerySet:
        return self.filter(severity="warning", acceptance=None)


class Finding(models.Model):
    audit = models.ForeignKey(Audit, models.PROTECT, related_name="findings")
    #: From 1, worst first.
    number = models.PositiveIntegerField()
    check_name = models.CharField(max_length=60)
    severity = models.CharField(max_length=10)
    columns = models.JSONField()
    count = models.PositiveBigIntegerField()
    #: Every row concerned, as a selection of keys.
    rows = models.JSONField()
    #: The rest of what the engine said.
    content = models.JSONField()
    acceptance = models.ForeignKey(Acceptance, models.PROTECT, null=True, related_name="findings")

    objects = FindingQuerySet.as_manager()

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["audit", "number"], name="findings_are_numbered"),
            models.CheckConstraint(
                condition=models.Q(acceptance=None) | models.Q(severity="warning"), name="only_warnings_are_accepted"
            ),
        ]

    def __str__(self) -> str:
        return str(self.content["title"])

    def get_absolute_url(self) -> str:
        return reverse("audit:finding", args=[self.audit.experiment_id, self.audit.number, self.number])
