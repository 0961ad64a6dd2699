from collections.abc import Iterable
from typing import Any

from django.db import models
from django.urls import reverse
from django.utils import timezone

from predictors.vocabulary import ELIGIBLE_STATUSES, GATE_FIELDS, GATES, Outcome, Role, Status
from registry.experiments.models import Experiment, User
from registry.experiments.versions import Version, prose
from registry.ledger.guards import AppendOnly
from registry.seal.files import StoredFile
from registry.tables.models import TableVersion


def choices(words: Iterable[str]) -> list[tuple[str, str]]:
    return [(str(word), word.capitalize()) for word in words]


OUTCOMES, ROLES, STATUSES = choices(Outcome), choices(Role), choices(Status)


def line(label: str, hint: str = "") -> models.CharField[str, str]:
    return models.CharField(label, max_length=500, blank=True, help_text=hint)


def gate(name: str) -> models.CharField[str, str]:
    default = Outcome.NOT_ASSESSED.value
    return models.CharField(f"{name} gate", max_length=16, choices=OUTCOMES, default=default, help_text=GATES[name])


def evidence(name: str) -> models.TextField[str, str]:
    return prose(f"Evidence on {name}")


class Predictor(AppendOnly):
    """What stays the same while a predictor's entry is revised or renamed."""

    experiment = models.ForeignKey(Experiment, models.PROTECT, related_name="predictors")

    def __str__(self) -> str:
        return f"Predictor {self.pk}"

    @property
    def topic(self) -> str:
        """What its comments are filed under."""
        return f"predictor:{self.pk}"


class Entry(Version):
    experiment = models.ForeignKey(Experiment, models.PROTECT, related_name="predictor_entries", editable=False)
    subject = models.ForeignKey(Predictor, models.PROTECT, related_name="entries", editable=False)

    predictor = models.CharField("Name", max_length=500, help_text="For example: summer greenness.")
    source = prose("Source", "Where the values come from. For example: Sentinel-2, level 2A.")
    unit = line("Unit", "For example: m.")
    spatial_support = prose("Spatial support", "The area that one value stands for. For example: a 10 m pixel.")
    temporal_support = prose("Temporal support", "The time that one value stands for. For example: June to August.")
    scientific_rationale = prose(
        "Rationale", "Why should it tell you about the target? For example: denser swards reflect more infrared."
    )
    expected_relationship = prose("Expected relationship", "For example: rises with the target, then levels off.")
    known_limitation = prose("Known limitation", "For example: unreliable over standing water.")
    available_at_prediction_time = models.BooleanField(
        "Known when the prediction is made",
        null=True,
        blank=True,
        help_text="In real use, will you have this value before you know the outcome? This is the availability gate.",
    )
    operational_derivation = prose("How it is obtained in use", "For example: the median of cloud-free scenes.")
    role = models.CharField(
        max_length=20,
        choices=ROLES,
        blank=True,
        help_text="A proxy stands in for what you care about; a nuisance reflects how the data were gathered.",
    )
    eligibility_status = models.CharField(
        "Status",
        max_length=24,
        choices=STATUSES,
        default=Status.PROPOSED.value,
        help_text="Only an eligible predictor, with or without conditions, can enter a feature set.",
    )
    decision_reason = prose(
        "Reason for the status", "Or its conditions. For an eligible predictor the rationale will do."
    )

    column = line("Table column", "Leave it blank if the column has the predictor's name.")
    family = line("Family", "Predictors of one kind, whose gates can be answered together. For example: terrain.")
    minimum = models.FloatField("Lowest valid value", null=True, blank=True)
    maximum = models.FloatField("Highest valid value", null=True, blank=True)
    earliest_availability = prose("Earliest availability", "For example: five days after the satellite passes.")
    later_overwritten = models.BooleanField(
        "Overwritten later",
        null=True,
        blank=True,
        help_text="If the source revises values, your table may hold ones that nobody had at the time.",
    )
    lag_of_target = models.BooleanField(
        "It is an earlier value of the target (a lag)",
        default=False,
        help_text="From then on its column is sealed like the target. That cannot be undone.",
    )
    timestamp_column = line(
        "Timestamp column", "When each value was recorded. The audit compares it with the row's date."
    )
    largest_gap = models.FloatField(
        "Largest allowed gap",
        null=True,
        blank=True,
        help_text="Between that timestamp and the row's date: days, or the date column's own unit if it is a number.",
    )

    asset = prose("Asset", "The product or file. For example: the national terrain model.")
    asset_version = line("Asset version", "For example: the 2024 release.")
    transformation = prose("Transformation", "For example: slope from a 3 by 3 window.")
    parameters = prose("Parameters", "For example: resampled to 10 m, bilinear.")
    matching_rule = prose("Matching rule", "How a value is tied to a row. For example: the pixel under the plot.")
    quality_mask = prose("Quality mask", "For example: cloud and shadow removed.")

    identity_gate = gate("identity")
    meaning_gate = gate("meaning")
    support_gate = gate("support")
    provenance_gate = gate("provenance")
    consistency_gate = gate("consistency")
    leakage_gate = gate("leakage")
    quality_gate = gate("quality")
    domain_gate = gate("domain")
    identity_evidence = evidence("identity")
    meaning_evidence = evidence("meaning")
    support_evidence = evidence("support")
    provenance_evidence = evidence("provenance")
    availability_evidence = evidence("availability")
    consistency_evidence = evidence("consistency")
    leakage_evidence = evidence("leakage")
    quality_evidence = evidence("quality")
    domain_evidence = evidence("domain")

    extras = models.JSONField("Kept from an import", default=dict, blank=True)

    class Meta(Version.Meta):
        constraints = [
            models.UniqueConstraint(fields=["subject", "number"], name="predictor_entries_are_numbered"),
            models.CheckConstraint(
                name="eligible_entry_is_not_ruled_out",
                condition=~models.Q(eligibility_status__in=ELIGIBLE_STATUSES)
                | models.Q(
                    ~models.Q(role=Role.LEAKAGE.value),
                    *(~models.Q(**{field: Outcome.FAIL.value}) for field in GATE_FIELDS.values()),
                    available_at_prediction_time__isnull=False,
                    available_at_prediction_time=True,
                ),
            ),
        ]

    def __str__(self) -> str:
        return self.predictor

    def get_absolute_url(self) -> str:
        return reverse("predictors:entry", args=[self.experiment_id, self.subject_id])

    def content(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in CONTENT_FIELDS}


CONTENT_FIELDS = tuple(Entry.content_fields())


class FeatureSet(Version):
    """One version of a named list of predictors. A set whose latest version is empty is no longer in use."""

    experiment = models.ForeignKey(Experiment, models.PROTECT, related_name="feature_sets", editable=False)

    name = models.CharField(max_length=100, help_text="For example: cheap to run.")
    primary = models.BooleanField(
        "This is the primary set", default=False, help_text="The one that the plan's main result rests on."
    )
    purpose = prose("Why this set", "For example: only what a ranger can measure without a drone.")
    predictors = models.JSONField(default=list, blank=True)

    class Meta(Version.Meta):
        constraints = [
            models.UniqueConstraint(fields=["experiment", "name", "number"], name="feature_sets_are_numbered")
        ]

    def __str__(self) -> str:
        return self.name


class Pin(AppendOnly):
    """The feature sets and table as a plan froze them."""

    experiment = models.ForeignKey(Experiment, models.PROTECT, related_name="register_pins")
    table_version = models.ForeignKey(TableVersion, models.PROTECT, related_name="+")
    register = models.JSONField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Register pinned with {self.table_version}"


class RegisterFile(AppendOnly):
    """An uploaded register, kept so that how it is read can be adjusted without a second upload."""

    experiment = models.ForeignKey(Experiment, models.PROTECT, related_name="register_files")
    uploader = models.ForeignKey(User, models.PROTECT, related_name="+")
    name = models.CharField(max_length=255)
    file = StoredFile()

    def __str__(self) -> str:
        return self.name


class ServingCheck(models.Model):
    """A comparison of inputs from live use with the development rows of a feature set."""

    experiment = models.ForeignKey(Experiment, models.PROTECT, related_name="serving_checks")
    name = models.CharField(max_length=255)
    file = StoredFile()
    settings = models.JSONField(default=dict)
    feature_set = models.CharField(max_length=100)
    #: Whether a plan had frozen the set. If not, the check used the draft.
    frozen = models.BooleanField()
    #: The set's columns in order, each with its unit and valid range.
    expected = models.JSONField()
    table_version = models.ForeignKey(TableVersion, models.PROTECT, related_name="+")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    job_id = models.UUIDField(null=True)
    #: Both are null until the job has finished.
    rows = models.PositiveBigIntegerField(null=True)
    departures = models.JSONField(null=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("predictors:serving-check", args=[self.experiment_id, self.pk])
