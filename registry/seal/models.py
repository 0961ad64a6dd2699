from django.db import models
from django.utils import timezone

from registry.experiments.models import Experiment
from registry.ledger.guards import AppendOnly
from registry.seal.files import StoredFile


class State(models.TextChoices):
    UNRESERVED = "unreserved"
    SEALED = "sealed"
    OPENED = "opened"
    SCORED = "scored"
    SPENT = "spent"


class Round(models.Model):
    """One final test, from its reservation until it is spent."""

    experiment = models.ForeignKey(Experiment, models.PROTECT, related_name="rounds")
    number = models.PositiveSmallIntegerField(default=1)
    state = models.CharField(max_length=10, choices=State, default=State.UNRESERVED)
    #: The team has declared that this test will be collected later.
    promised = models.BooleanField(default=False)
    #: How its rows were chosen.
    design = models.JSONField(default=dict)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["experiment", "number"], name="rounds_are_numbered")]

    def __str__(self) -> str:
        return f"Round {self.number}"

    @property
    def is_arranged(self) -> bool:
        """Reserved, or promised for later."""
        return self.promised or self.state != State.UNRESERVED

    @property
    def is_over(self) -> bool:
        return self.state in (State.SCORED, State.SPENT)


class Placement(AppendOnly):
    """Rows that were given a side at one time. A row's side is that of its placement, until its round is spent."""

    experiment = models.ForeignKey(Experiment, models.PROTECT, related_name="placements")
    round = models.ForeignKey(Round, models.PROTECT, related_name="placements")
    file = StoredFile()
    development = models.PositiveBigIntegerField()
    test = models.PositiveBigIntegerField()
    dropped = models.PositiveBigIntegerField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.development} rows to development, {self.test} to the test"


class ColumnMark(AppendOnly):
    """That a column was once opened, or once held labels. Neither is ever forgotten."""

    experiment = models.ForeignKey(Experiment, models.PROTECT, related_name="column_marks")
    #: Spelled loosely, so that a change of case in a later upload does not shed the mark.
    name = models.TextField()
    is_label = models.BooleanField()

    def __str__(self) -> str:
        return f"{self.name} ({'label' if self.is_label else 'open'})"
