"""Records that are never edited, only succeeded, and the rule that keeps two editors from overwriting each other."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone
from django.utils.text import capfirst

from registry.core.hashing import checksum
from registry.experiments.refusals import Blocked
from registry.ledger.guards import AppendOnly

LONGEST_PROSE = 10_000
#: The most that the databases hold in an integer column.
LARGEST_NUMBER = 2**31 - 1
SHOWN_VERSIONS = 20


def prose(label: str, hint: str = "") -> models.TextField[str, str]:
    return models.TextField(label, blank=True, max_length=LONGEST_PROSE, help_text=hint)


@dataclass(frozen=True)
class Difference:
    field: str
    label: str
    before: Any
    after: Any


class Stale(Blocked):
    """A write was based on an older version. `before` is what is stored now, and `after` what was sent."""

    def __init__(self, *, latest: int | str, differences: list[Difference], untouched: Mapping[str, Any] = {}) -> None:
        super().__init__("Nothing was saved: that would replace a version that you did not start from.")
        self.latest = latest
        self.differences = differences
        #: The other person's changes to fields that this writer left alone.
        self.untouched = untouched


class Version(AppendOnly):
    """One state of a document. Its content is its editable fields; the others say whose it is and which."""

    number = models.PositiveIntegerField(default=0, editable=False)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    checksum = models.CharField(max_length=64, editable=False)

    NEEDED_TO_FREEZE: ClassVar[tuple[str, ...]] = ()

    class Meta:
        abstract = True
        get_latest_by = "number"
        ordering = ["-number"]

    def __str__(self) -> str:
        return f"{capfirst(self._meta.verbose_name)}, version {self.number}"

    @classmethod
    def content_fields(cls) -> list[str]:
        return [field.name for field in cls._meta.fields if field.editable and not field.primary_key]

    @classmethod
    def label(cls, field: str) -> str:
        return str(capfirst(cls._meta.get_field(field).verbose_name))  # type: ignore[union-attr]

    def content(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.content_fields()}

    def unanswered(self) -> list[str]:
        """The labels of the blank fields that stand in the way of a freeze."""
        return [self.label(name) for name in self.NEEDED_TO_FREEZE if is_blank(getattr(self, name))]

    def differences(self, other: Mapping[str, Any]) -> list[Difference]:
        pairs = ((name, getattr(self, name), value) for name, value in other.items())
        return [Difference(name, self.label(name), mine, theirs) for name, mine, theirs in pairs if mine != theirs]

    def successor(self, *, author: Any, changes: Mapping[str, Any]) -> Self:
        """The next version, validated but not yet saved."""
        owners = {field.attname: getattr(self, field.attname) for field in self._meta.fields if field.is_relation}
        following = type(self)(**owners | self.content() | dict(changes) | {"author_id": author.id})
        following.number = self.number + 1
        following.clean_fields(exclude=[field.name for field in self._meta.fields if not field.editable])
        try:
            following.checksum = checksum(following.content())
        except ValueError as error:
            raise ValidationError("Numbers must be finite, and text must be valid Unicode.") from error
        return following


def revise[V: Version](
    current: V, history: models.QuerySet[V], *, author: Any, based_on: int | None, changes: Mapping[str, Any]
) -> V | None:
    """Save the next version, or return None if nothing would change. Call it under the experiment's lock.

    A writer who names no version may fill blanks, but replace nothing.
    """
    differences = current.differences(changes)
    if not differences:
        return None
    overwrites = current.number and any(not is_blank(difference.before) for difference in differences)
    if based_on != current.number and (based_on is not None or overwrites):
        base = history.filter(number=based_on or 0).first() or type(current)()
        untouched = {d.field: d.before for d in differences if d.after == getattr(base, d.field)}
        raise Stale(latest=current.number, differences=differences, untouched=untouched)
    following = current.successor(author=author, changes=changes)
    following.save()
    return following


def with_differences[V: Version](newest_first: list[V]) -> list[tuple[V, list[Difference]]]:
    """Each version beside what it changed."""
    earlier = [*newest_first[1:], *(type(version)() for version in newest_first[-1:])]
    return [
        (version, before.differences(version.content())) for version, before in zip(newest_first, earlier, strict=True)
    ]


def recent_changes[V: Version](history: models.QuerySet[V]) -> list[tuple[V, list[Difference]]]:
    """`with_differences` for as many versions as a page shows."""
    return with_differences(list(history.select_related("author")[: SHOWN_VERSIONS + 1]))[:SHOWN_VERSIONS]


def is_blank(value: Any) -> bool:
    return value in (None, "", [], {})
