from functools import cached_property
from typing import Any

from django.db import models
from django.urls import reverse
from django.utils import timezone

from registry.core.learning import MODELS, Workflow
from registry.experiments.models import Experiment, User
from registry.folds.models import FoldRegistry
from registry.ledger.guards import AppendOnly
from registry.plans.models import PlanVersion
from registry.runs.terms import Terms
from registry.seal.files import StoredFile
from registry.tables.models import TableVersion


class Kind(models.TextChoices):
    BASELINE = "baseline", "Baseline"
    CANDIDATE = "candidate", "Candidate"
    UPLOADED = "uploaded", "Fitted elsewhere"
    LADDER = "ladder", "Validation ladder"


class Departure(models.TextChoices):
    """The ways in which a run is exploratory."""

    BEFORE_FREEZE = "before-freeze", "It was started before the plan was frozen."
    MODEL = "unplanned-model", "The plan does not name this model."
    FEATURES = "unplanned-features", "Its predictors are none of the plan's feature sets."
    SEED = "unplanned-seed", "Its seed is not the plan's."
    INELIGIBLE = "ineligible-predictor", "It uses a predictor that is not eligible in the register."
    OTHER_FOLDS = "other-folds", "It uses folds other than the saved ones."
    OVER_BUDGET = "over-budget", "The tuning budget had been used up."
    AFTER_TEST = "after-test", "The final test had been opened."


class Run(AppendOnly):
    """What was asked for, on which rows and folds. Its `result` exists once its job is done."""

    experiment = models.ForeignKey(Experiment, models.PROTECT, related_name="runs")
    number = models.PositiveIntegerField()
    kind = models.CharField(max_length=10, choices=Kind)
    name = models.CharField(max_length=200)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    plan = models.ForeignKey(PlanVersion, models.PROTECT, null=True, related_name="+")
    table_version = models.ForeignKey(TableVersion, models.PROTECT, related_name="+")
    fold_registry = models.ForeignKey(FoldRegistry, models.PROTECT, null=True, related_name="+")
    #: A `Workflow`. For a model fitted elsewhere, its name and settings as the team gave them.
    workflow_json = models.JSONField()
    feature_set = models.TextField(blank=True)
    terms_json = models.JSONField()
    #: Those that are known at the start. The result has them all.
    departures = models.JSONField(default=list)
    uses_budget = models.BooleanField(default=True)
    #: For a model fitted elsewhere: its predictions, and the libraries, commit and file that they came from.
    predictions_file = StoredFile(blank=True)
    provenance = models.JSONField(default=dict)
    job_id = models.UUIDField()

    class Meta:
        ordering = ["-number"]
        constraints = [
            models.UniqueConstraint(fields=["experiment", "number"], name="runs_are_numbered"),
            models.CheckConstraint(
                condition=models.Q(kind="ladder") | models.Q(fold_registry__isnull=False), name="run_uses_saved_folds"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.number}. {self.name}"

    def get_absolute_url(self) -> str:
        return reverse("runs:run", args=[self.experiment_id, self.number])

    @cached_property
    def workflow(self) -> Workflow:
        return Workflow.from_json(self.workflow_json)

    @cached_property
    def terms(self) -> Terms:
        return Terms.from_json(self.terms_json)

    @property
    def changed_settings(self) -> dict[str, Any]:
        """The parameters that tell this run from others of its model."""
        built_in = () if self.kind == Kind.UPLOADED else MODELS[self.workflow.model].parameters
        defaults = {parameter.name: parameter.default for parameter in built_in}
        return {name: value for name, value in self.workflow.parameters.items() if value != defaults.get(name)}

    @property
    def outcome(self) -> Result | None:
        return getattr(self, "result", None)

    @property
    def all_departures(self) -> list[Departure]:
        return [Departure(key) for key in (self.outcome or self).departures]

    @property
    def exploratory(self) -> bool:
        return bool(self.all_departures)


class Result(AppendOnly):
    run = models.OneToOneField(Run, models.PROTECT, related_name="result")
    departures = models.JSONField(default=list)
    #: By metric, the few numbers that a list of runs shows.
    headline = models.JSONField()
    #: What `Study.summarise` or `validation_ladder` gave.
    summary = models.JSONField()
    checksum = models.CharField(max_length=64)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Result of run {self.run}"
