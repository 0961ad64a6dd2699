import uuid
from functools import cached_property

from django.db import models
from django.urls import reverse
from django.utils import timezone

from registry.core.roles import Roles
from registry.experiments.models import Experiment, User
from registry.ledger.guards import AppendOnly
from registry.reviews.models import Review
from registry.seal.files import StoredFile


class Purpose(models.TextChoices):
    TABLE = "table", "The whole table"
    ROWS = "rows", "More rows"
    TEST = "test", "Rows for the final test"
    LABELS = "labels", "Labels that the final test was waiting for"
    LOOKUP = "lookup", "Columns to join"


class Source(models.Model):
    """An uploaded file. Its bytes never change; how they are read is settled when the table first uses them."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    experiment = models.ForeignKey(Experiment, models.PROTECT, related_name="sources")
    name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()
    sha256 = StoredFile(db_index=True)
    uploader = models.ForeignKey(User, models.PROTECT, related_name="+")
    uploaded_at = models.DateTimeField(default=timezone.now)
    purpose = models.CharField(max_length=10, choices=Purpose, default=Purpose.TABLE)
    settings = models.JSONField(default=dict)
    #: Names and types, once the file has been read.
    columns = models.JSONField(default=list)
    rows = models.PositiveBigIntegerField(null=True)
    sheets = models.JSONField(default=list)
    #: The latest attempt to read it or put it to use.
    job_id = models.UUIDField(null=True)
    #: The setup that first used it.
    setup = models.OneToOneField("Setup", models.PROTECT, null=True, related_name="source")
    #: What using it did: the changes from the table before, or a join's counts.
    report = models.JSONField(default=dict)

    class Meta:
        ordering = ["-uploaded_at"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("tables:source", args=[self.experiment_id, self.id])

    @property
    def headers(self) -> list[str]:
        return [column["name"] for column in self.columns]


class Setup(AppendOnly):
    """How the sources become one table: which files, read how, joined how, with which roles. See `Layout`."""

    experiment = models.ForeignKey(Experiment, models.PROTECT, related_name="setups")
    number = models.PositiveIntegerField()
    layout = models.JSONField()
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["experiment", "number"], name="setups_are_numbered")]

    def __str__(self) -> str:
        return f"Setup {self.number}"


class Action(models.TextChoices):
    EXCLUDE = "exclude", "Exclude rows"
    REINSTATE = "reinstate", "Reinstate rows"
    CORRECT = "correct", "Correct a cell"
    RECODE = "recode", "Recode a value"
    RENUMBER = "renumber", "Give new IDs"
    ASSIGN = "assign", "Assign a side"


class Decision(AppendOnly):
    """An approved change to the modelling table. The source stays as it was."""

    experiment = models.ForeignKey(Experiment, models.PROTECT, related_name="decisions")
    number = models.PositiveIntegerField()
    review = models.OneToOneField(Review, models.PROTECT, related_name="decision")
    action = models.CharField(max_length=10, choices=Action)
    #: A selection (see `selections`). Empty for a recode, which covers a whole column.
    rows = models.JSONField(default=dict)
    column = models.TextField(blank=True)
    old = models.TextField(blank=True)
    value = models.TextField(blank=True)
    reason = models.CharField(max_length=60, blank=True)
    side = models.CharField(max_length=12, blank=True)
    evidence = models.TextField()

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["experiment", "number"], name="decisions_are_numbered"),
            models.CheckConstraint(condition=~models.Q(action="exclude", reason=""), name="exclusion_has_a_reason"),
        ]

    def __str__(self) -> str:
        return f"Decision {self.number}"


class TableVersion(AppendOnly):
    experiment = models.ForeignKey(Experiment, models.PROTECT, related_name="table_versions")
    number = models.PositiveIntegerField()
    setup = models.ForeignKey(Setup, models.PROTECT, related_name="versions")
    #: Everything that the table was made from (see `Recipe`), and its checksum.
    recipe = models.JSONField()
    recipe_checksum = models.CharField(max_length=64)
    #: The checksum of the Parquet file, to hand to `registry.seal.rows`.
    file = StoredFile()
    role_names = models.JSONField()
    #: Each column's name and type.
    columns = models.JSONField()
    #: `source_rows` = `development` + `test` + `unassigned` + the counts in `excluded`, which are by reason.
    reconciliation = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["experiment", "number"], name="table_versions_are_numbered")]
        indexes = [models.Index(fields=["experiment", "recipe_checksum"])]

    def __str__(self) -> str:
        return f"Table version {self.number}"

    @cached_property
    def roles(self) -> Roles:
        return Roles.from_json(self.role_names)

    @property
    def headers(self) -> list[str]:
        return [column["name"] for column in self.columns]

    @property
    def types(self) -> dict[str, str]:
        return {column["name"]: column["type"] for column in self.columns}
