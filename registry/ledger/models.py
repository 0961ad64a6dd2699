from datetime import UTC
from uuid import UUID, uuid5

from django.db import models

from registry.core.chain import Decoder, Json
from registry.ledger.guards import AppendOnly


def alias(experiment_id: UUID, user_id: UUID) -> str:
    """A person's ID in one ledger. It differs in every other, so a named package cannot unmask an anonymous one."""
    return str(uuid5(UUID(str(experiment_id)), str(user_id)))


class Entry(AppendOnly):
    """One link in an experiment's chain. Made only by `chain.append`."""

    experiment_id = models.UUIDField()
    number = models.PositiveIntegerField()
    at = models.DateTimeField()
    kind = models.CharField(max_length=100)
    actor_id = models.UUIDField(null=True)
    facts = models.JSONField(decoder=Decoder)
    #: Names, addresses and free text. Only their commitments are hashed, so they can be left out of an export.
    private = models.JSONField()
    salts = models.JSONField()
    commitments = models.JSONField()
    previous = models.CharField(max_length=64)
    hash = models.CharField(max_length=64)

    class Meta:
        ordering = ["number"]
        verbose_name_plural = "entries"
        constraints = [
            models.UniqueConstraint(fields=["experiment_id", "number"], name="one_entry_per_number"),
            models.CheckConstraint(condition=models.Q(number__gte=1), name="entries_count_from_one"),
        ]
        indexes = [models.Index(fields=["experiment_id", "kind", "number"], name="entries_by_kind")]

    def __str__(self) -> str:
        return f"{self.number}. {self.kind}"

    def as_json(self, *, private: bool = True) -> Json:
        entry: Json = {
            "experiment": str(self.experiment_id),
            "number": self.number,
            "at": self.at.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
            "kind": self.kind,
            "actor": alias(self.experiment_id, self.actor_id) if self.actor_id else None,
            "facts": self.facts,
            "commitments": self.commitments,
            "previous": self.previous,
            "hash": self.hash,
        }
        if private:
            entry["private"] = {
                name: {"salt": self.salts.get(name), "value": value} for name, value in self.private.items()
            }
        return entry
