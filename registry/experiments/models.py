import secrets
import uuid

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.urls import reverse
from django.utils import timezone
from knox.models import AuthToken

from registry.core.claims import Claim, Task
from registry.core.reasons import USUAL_REASONS
from registry.experiments.versions import Version, prose


class User(AbstractUser):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    wants_email = models.BooleanField("Email me when a review needs me, or answers me", default=True)


class Role(models.TextChoices):
    OWNER = "owner"
    ANALYST = "analyst"
    REVIEWER = "reviewer"
    VIEWER = "viewer"


class ExperimentQuerySet(models.QuerySet["Experiment"]):
    def visible_to(self, user: User) -> ExperimentQuerySet:
        """The user's experiments, each with the `role` that they hold in it."""
        mine = self.filter(memberships__user=user, memberships__is_active=True)
        return mine.annotate(role=models.F("memberships__role"))

    def matching(self, *, q: str = "", role: str = "") -> ExperimentQuerySet:
        """Of those visible to someone: by words in the title or the target's name, and by their role in it."""
        found = self
        for word in q.split():
            targets = TargetContract.objects.filter(experiment=models.OuterRef("id"), name__icontains=word)
            found = found.filter(models.Q(title__icontains=word) | models.Exists(targets))
        return found.filter(role=role) if role else found


def _new_secret() -> str:
    return secrets.token_hex(32)


class Experiment(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    title = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    self_review = models.BooleanField(default=False)
    own_reasons = models.JSONField(default=list, blank=True)
    # Keys the generated row IDs, which would otherwise let a guess at a sealed cell be checked.
    id_secret = models.CharField(max_length=64, default=_new_secret, editable=False)

    objects = ExperimentQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("evidence:home", args=[self.id])

    @property
    def reasons(self) -> list[str]:
        """The reasons for which a row may be excluded."""
        return [*USUAL_REASONS, *self.own_reasons]

    def task_card(self) -> TaskCard:
        return self.task_cards.latest()

    def contract(self) -> TargetContract:
        """The latest target contract; a blank one, numbered 0, until the first is saved."""
        return self.contracts.order_by("number").last() or TargetContract(experiment=self)


class Membership(models.Model):
    experiment = models.ForeignKey(Experiment, models.PROTECT, related_name="memberships")
    user = models.ForeignKey(User, models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)
    # Former members stay on file: reuse of a test is traced through anyone who ever belonged.
    is_active = models.BooleanField(default=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["user", "experiment"], name="one_membership_each"),
            models.CheckConstraint(condition=models.Q(role__in=Role.values), name="membership_has_a_known_role"),
        ]

    def __str__(self) -> str:
        return f"{self.user} ({self.role})"


class Invitation(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    experiment = models.ForeignKey(Experiment, models.PROTECT, related_name="invitations")
    role = models.CharField(max_length=10, choices=Role)
    digest = models.CharField(max_length=64, unique=True)
    invited_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    expires_at = models.DateTimeField()

    class Meta:
        ordering = ["expires_at"]

    def __str__(self) -> str:
        return f"Invitation as {self.role}"


class ApiToken(models.Model):
    """A token's name and scope. It outlives revocation, so that the access trail can still name it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(User, models.PROTECT, related_name="api_tokens")
    name = models.CharField(max_length=100)
    experiment = models.ForeignKey(Experiment, models.PROTECT, null=True, blank=True, related_name="+")
    credential = models.OneToOneField(AuthToken, models.SET_NULL, null=True, related_name="details")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.name


CLAIM_CHOICES = [(claim.value, claim.subject.capitalize()) for claim in Claim]
TASK_CHOICES = [
    (Task.REGRESSION.value, "A number (regression)"),
    (Task.BINARY.value, "One of two classes (binary)"),
    (Task.MULTICLASS.value, "One of several classes (multiclass)"),
]


class TaskCard(Version):
    experiment = models.ForeignKey(Experiment, models.PROTECT, related_name="task_cards", editable=False)

    decision = prose("Decision supported", "Who acts on a prediction, and how? For example: which meadows to mow.")
    row = prose("What one row is", "For example: one plot on one visit.")
    prediction_time = prose("When the prediction is made", "For example: each June, before anyone visits the plot.")
    claim = models.CharField(
        "What the model must work on",
        max_length=12,
        choices=CLAIM_CHOICES,
        default=Claim.NEW_ROW.value,
        help_text="This is the claim. It decides what the audit and the folds keep apart.",
    )
    protects = models.JSONField(
        "Columns to keep apart",
        default=list,
        blank=True,
        help_text="Only if they differ from the claim's own group, site or block. For example: event_id, station_id.",
    )
    horizon = models.FloatField(
        null=True,
        blank=True,
        help_text="For a later period: how far ahead, in days (or in the date column's own unit, if it is a number).",
    )
    cutoff = models.CharField(
        "Fit cutoff",
        max_length=40,
        blank=True,
        help_text="Labels that arrive after this moment may not train the model. For example: 2025-01-01T00:00Z.",
    )
    buffer = models.FloatField(
        null=True,
        blank=True,
        help_text="The least distance between training and held-out rows: metres for degrees, else the map's unit.",
    )
    domain = prose("Prediction domain", "Where and when it will be used. For example: coastal meadows in summer.")
    people_affected = prose("People affected", "For example: the farmers whose payments follow the map.")
    use = prose("How predictions are used", "For example: to order field visits, never to replace them.")
    error_costs = prose("Cost of each kind of error", "For example: too low misses a site; too high wastes a trip.")
    success = prose("What success is", "For example: an error under 5 cm on sites not seen before.")
    ruled_out = prose("Uses ruled out", "For example: judging a single landowner.")
    simple_rule = prose("Would a simple rule do?", "For example: last year's height may be nearly as good.")

    NEEDED_TO_FREEZE = ("decision", "row", "prediction_time", "claim")

    class Meta(Version.Meta):
        constraints = [models.UniqueConstraint(fields=["experiment", "number"], name="task_cards_are_numbered")]


class TargetContract(Version):
    experiment = models.ForeignKey(Experiment, models.PROTECT, related_name="contracts", editable=False)

    name = models.CharField(max_length=200, blank=True, help_text="For example: vegetation height.")
    definition = prose("Definition", "Exact enough for a stranger to measure. For example: the mean of five readings.")
    type = models.CharField(max_length=12, choices=TASK_CHOICES, blank=True)
    positive_class = models.CharField(
        max_length=200, blank=True, help_text="For two classes: the one to detect, as the table spells it."
    )
    unit = models.CharField(max_length=100, blank=True, help_text="For example: cm.")
    method = prose("Method and instrument", "For example: a drop disc on a ruler.")
    spatial_support = prose("Spatial support", "The area that one value stands for. For example: a 2 m square.")
    temporal_support = prose("Temporal support", "The time that one value stands for. For example: the day of a visit.")
    precision = models.CharField(max_length=200, blank=True, help_text="For example: to the nearest centimetre.")
    minimum = models.FloatField("Lowest valid value", null=True, blank=True)
    maximum = models.FloatField("Highest valid value", null=True, blank=True)
    zero_means = prose("Meaning of zero", "For example: bare ground. An unknown value is blank, never zero.")
    missing_codes = models.JSONField("Missing-value codes", default=list, blank=True, help_text="For example: -9999.")
    ambiguous_rule = prose("Rule for ambiguous values", "For example: flattened swards are not measured.")
    aggregation = prose("Aggregation rule", "For example: the mean of the readings in a plot.")
    available_when = prose("When a label becomes available", "For example: once the field sheets are checked.")
    maturity = models.FloatField(
        "Maturity window",
        null=True,
        blank=True,
        help_text="How long after a row's date its label is final: days, or the date column's own unit.",
    )
    source = prose("Source and licence", "For example: our own survey, CC BY 4.0.")

    NEEDED_TO_FREEZE = ("name", "definition", "type")

    class Meta(Version.Meta):
        constraints = [models.UniqueConstraint(fields=["experiment", "number"], name="contracts_are_numbered")]

    def unanswered(self) -> list[str]:
        needs_class = self.type == Task.BINARY and not self.positive_class
        return super().unanswered() + ([self.label("positive_class")] if needs_class else [])
