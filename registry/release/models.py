"""What a release leaves behind. A round has at most one opening, one submission and one result."""

from typing import Any

from django.db import models
from django.utils import timezone

from registry.core.chain import Decoder
from registry.experiments.models import Experiment, User
from registry.ledger.guards import AppendOnly
from registry.plans.models import PlanVersion
from registry.reviews.models import Review
from registry.seal.files import StoredFile
from registry.seal.models import Round


class Scope(models.TextChoices):
    PREDICTORS = "predictors"
    SCORE = "score"
    LABELS = "labels"


class Approval(AppendOnly):
    """An approved request. Its plan version pins the table and the folds."""

    round = models.ForeignKey(Round, models.PROTECT, related_name="approvals")
    plan = models.ForeignKey(PlanVersion, models.PROTECT, related_name="+")
    review = models.OneToOneField(Review, models.PROTECT, related_name="+")
    requester = models.ForeignKey(User, models.PROTECT, related_name="+")
    #: `labels`; or `score`, which covers the predictors too.
    scope = models.CharField(max_length=10, choices=Scope)
    #: Empty in a request for labels.
    workflow = models.JSONField(decoder=Decoder)
    reason = models.TextField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Approval for the {self.scope}"


class Opening(AppendOnly):
    """A round's first granted release. Its approval fixes the workflow and the plan, and its file the rows."""

    round = models.OneToOneField(Round, models.PROTECT, related_name="opening")
    approval = models.ForeignKey(Approval, models.PROTECT, related_name="+")
    #: The test's rows in order of ID, kept behind the seal.
    file = StoredFile()
    rows = models.PositiveBigIntegerField()

    def __str__(self) -> str:
        return f"Opening of {self.rows} rows"


class Submission(AppendOnly):
    """The only predictions that a round can ever score."""

    round = models.OneToOneField(Round, models.PROTECT, related_name="submission")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    #: Of the file as it came; for a refit, of the workflow.
    checksum = models.CharField(max_length=64)
    #: The predictions as they were read, in the order of the opening's rows. Blank for a refit.
    file = StoredFile(blank=True)

    def __str__(self) -> str:
        return f"Submission {self.checksum[:12]}"


class FinalResult(AppendOnly):
    round = models.OneToOneField(Round, models.PROTECT, related_name="result")
    plan = models.ForeignKey(PlanVersion, models.PROTECT, related_name="results")
    #: All that `checksum` covers. It names nobody and quotes no cell, so its subgroups are only numbered.
    content: models.JSONField[Any, Any] = models.JSONField(decoder=Decoder)
    checksum = models.CharField(max_length=64)
    #: For each subgroup column, the values that its numbers stand for.
    subgroup_names = models.JSONField()
    #: The number of the ledger entry that records it.
    entry = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Final result {self.checksum[:12]}"


class Comparison(AppendOnly):
    """That some test rows were compared with some exposed rows, so that it need not be done again."""

    experiment = models.ForeignKey(Experiment, models.PROTECT, related_name="comparisons")
    #: Which rows, on both sides.
    pair = models.CharField(max_length=100)
    #: Which table versions their cells were read from.
    versions = models.CharField(max_length=50)
    matches = models.PositiveBigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["pair", "versions"], name="compared_once")]

    def __str__(self) -> str:
        return f"{self.matches} rows in common"


class Tally(models.Model):
    """The refusals of an experiment's outsiders and anonymous callers within one hour."""

    experiment = models.OneToOneField(Experiment, models.PROTECT, related_name="+")
    since = models.DateTimeField(default=timezone.now)
    refusals = models.PositiveBigIntegerField(default=0)
    #: Counted here, and not yet in the ledger.
    unwritten = models.PositiveBigIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.refusals} refusals"
