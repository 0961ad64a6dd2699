from functools import cached_property

from django.db import models
from django.urls import reverse
from django.utils import timezone

from registry.core.splitting import FoldDesign, describe
from registry.experiments.models import Experiment, User
from registry.ledger.guards import AppendOnly
from registry.seal.files import StoredFile
from registry.tables.models import TableVersion


class FoldRegistry(AppendOnly):
    """Saved folds. The assignments are the evidence; the design only says how they came about."""

    experiment = models.ForeignKey(Experiment, models.PROTECT, related_name="fold_registries")
    number = models.PositiveIntegerField()
    table_version = models.ForeignKey(TableVersion, models.PROTECT, related_name="fold_registries")
    design = models.JSONField()
    #: The assignments by row key, as `splitting.to_table` gives them.
    file = StoredFile()
    #: Covers the design and the file.
    checksum = models.CharField(max_length=64)
    #: As `splitting.summarise` gives it.
    summary = models.JSONField()
    #: What the time line and the map are drawn from.
    sketch_file = StoredFile()
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["number"]
        verbose_name_plural = "fold registries"
        constraints = [models.UniqueConstraint(fields=["experiment", "number"], name="fold_registries_are_numbered")]

    def __str__(self) -> str:
        return f"Fold registry {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("folds:registry", args=[self.experiment_id, self.number])

    @cached_property
    def fold_design(self) -> FoldDesign:
        return FoldDesign.from_json(self.design)

    @property
    def description(self) -> str:
        return describe(self.summary)
