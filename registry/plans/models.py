from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone

from registry.experiments.models import Experiment, TargetContract, TaskCard
from registry.experiments.versions import Version, prose
from registry.folds.models import FoldRegistry
from registry.ledger.guards import AppendOnly
from registry.reviews.models import Review
from registry.seal.models import Round
from registry.tables.models import TableVersion


class Standing(models.TextChoices):
    EXPLORATORY = "exploratory", "Exploratory: may suggest a finding"
    CONFIRMATORY = "confirmatory", "Confirmatory: tests a claim made now"


class Stage(models.TextChoices):
    BEFORE_MODELS = "before-models", "before any model"
    AFTER_RESULTS = "after-results", "after development results"
    AFTER_TEST = "after-test", "after test access"


def standing(label: str) -> models.CharField[str, str]:
    return models.CharField(label, max_length=12, choices=Standing, default=Standing.EXPLORATORY.value)


class PlanDraft(Version):
    """The sections of the plan that people write. A draft binds nobody until it is frozen."""

    experiment = models.ForeignKey(Experiment, models.PROTECT, related_name="plan_drafts", editable=False)

    baseline = models.CharField(max_length=40, blank=True, help_text="The simple rule that the model has to beat.")
    baseline_settings = models.JSONField(default=dict, blank=True)
    metric = models.CharField(
        "Primary metric", max_length=40, blank=True, help_text="The one number by which the model will be judged."
    )
    metric_reason = prose("Why it fits the decision")
    secondary_metrics = models.JSONField(default=list, blank=True)
    secondary_standing = standing("Standing of the secondary metrics")
    candidates = models.JSONField("Candidate models", default=list, blank=True)
    opens_on = models.CharField(
        "Earliest opening date", max_length=10, blank=True, help_text="The final test stays shut until this day (UTC)."
    )
    further_validation = prose(
        "Further validation needed", "What this test cannot show. For example: a second season, or inland sites."
    )
    further_standing = standing("Standing of the further validation")
    tuning = prose("Tuning strategy")
    budget = models.PositiveIntegerField(
        "Budget, in runs",
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(1_000_000)],
        help_text="Runs past this number are allowed, and are labelled exploratory.",
    )
    missingness = prose("Missingness and exclusion policy")
    subgroups = models.JSONField(
        default=list, blank=True, help_text="Columns by whose values the score is also given. For example: site."
    )
    subgroup_standing = standing("Standing of the subgroups")
    failure_analysis = prose("Failure analysis", "For example: read the twenty largest validation errors.")
    failure_standing = standing("Standing of the failure analysis")
    seed = models.PositiveIntegerField(default=0, validators=[MinValueValidator(0), MaxValueValidator(2**31 - 1)])
    software = prose("Software versions")
    stop_conditions = prose("Stop or redesign conditions")

    NEEDED_TO_FREEZE = (
        "baseline",
        "metric",
        "metric_reason",
        "candidates",
        "tuning",
        "budget",
        "missingness",
        "seed",
        "software",
        "stop_conditions",
    )

    class Meta(Version.Meta):
        constraints = [models.UniqueConstraint(fields=["experiment", "number"], name="plan_drafts_are_numbered")]


class PlanVersion(AppendOnly):
    """A frozen plan. `content` is what was approved, names nobody, and is all that `checksum` covers."""

    experiment = models.ForeignKey(Experiment, models.PROTECT, related_name="plans")
    number = models.PositiveIntegerField()
    content = models.JSONField()
    checksum = models.CharField(max_length=64)
    review = models.OneToOneField(Review, models.PROTECT, related_name="plan")
    stage = models.CharField(max_length=15, choices=Stage)
    editorial = models.BooleanField(default=False)
    #: The numbers of the rounds whose tests it spent.
    spent = models.JSONField(default=list)
    #: The number of the ledger entry that records it.
    entry = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)
    #: Written once, since the ledger records their checksums.
    markdown = models.TextField()
    anonymous_markdown = models.TextField()

    task_card = models.ForeignKey(TaskCard, models.PROTECT, related_name="+")
    contract = models.ForeignKey(TargetContract, models.PROTECT, related_name="+")
    table_version = models.ForeignKey(TableVersion, models.PROTECT, related_name="+")
    fold_registry = models.ForeignKey(FoldRegistry, models.PROTECT, related_name="+")
    round = models.ForeignKey(Round, models.PROTECT, related_name="plans")

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["experiment", "number"], name="plans_are_numbered")]

    def __str__(self) -> str:
        return f"Plan version {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("plans:version", args=[self.experiment_id, self.number])

    @property
    def choices(self) -> dict[str, Any]:
        """The fields of the draft that was frozen."""
        written = self.content["parts"]["choices"]["content"]
        return {**written, "opens_on": written["opens_on"] or None}

    @property
    def register(self) -> dict[str, Any]:
        return self.content["parts"]["register"]

    @property
    def feature_sets(self) -> dict[str, list[str]]:
        return {chosen["name"]: chosen["columns"] for chosen in self.register["feature_sets"]}

    @property
    def primary_set(self) -> str:
        return next(chosen["name"] for chosen in self.register["feature_sets"] if chosen["primary"])
