import uuid

from django.db import models
from django.utils import timezone

from registry.experiments.models import Experiment
from registry.ledger.guards import AppendOnly
from registry.seal.files import StoredFile


class Variant(models.TextChoices):
    FULL = "full", "Full"
    NO_ROWS = "no-rows", "Without rows"
    ANONYMOUS = "anonymous", "Anonymous"


class Package(AppendOnly):
    experiment = models.ForeignKey(Experiment, models.PROTECT, related_name="packages")
    variant = models.CharField(max_length=10, choices=Variant)
    #: The number of the last ledger entry in it.
    entry = models.PositiveIntegerField()
    file = StoredFile()
    size = models.PositiveBigIntegerField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"evidence-{self.variant}-{self.entry}.zip"


class Link(models.Model):
    """Lets whoever holds its secret read the registration."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    experiment = models.ForeignKey(Experiment, models.PROTECT, related_name="links")
    name = models.CharField(max_length=100)
    anonymous = models.BooleanField()
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["created_at"]

    def __str__(self) -> str:
        return self.name


class Publication(models.Model):
    experiment = models.OneToOneField(Experiment, models.PROTECT, related_name="+")
    #: Its address. The experiment's own ID is in every anonymous package, and would lead from there to the names.
    key = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    opens_on = models.DateField()
    anonymous = models.BooleanField()

    def __str__(self) -> str:
        return f"Public from {self.opens_on}"

    @property
    def is_public(self) -> bool:
        return self.opens_on <= timezone.now().date()


class Withdrawal(AppendOnly):
    experiment = models.OneToOneField(Experiment, models.PROTECT, related_name="+")
    reason = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Withdrawn on {self.created_at:%d %b %Y}"
