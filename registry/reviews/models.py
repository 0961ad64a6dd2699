import uuid

from django.db import models
from django.urls import reverse
from django.utils import timezone

from registry.experiments.models import Experiment, User
from registry.experiments.permissions import May, roles_that
from registry.ledger.guards import AppendOnly
from registry.reviews.kinds import KINDS, Kind


class State(models.TextChoices):
    PENDING = "pending", "Waiting for review"
    RETURNED = "returned"
    APPROVED = "approved"
    REJECTED = "rejected"
    WITHDRAWN = "withdrawn"


OPEN_STATES = (State.PENDING, State.RETURNED)
OUTCOMES = [(state.value, state.label) for state in (State.APPROVED, State.RETURNED, State.REJECTED)]


class ProposalQuerySet(models.QuerySet["Proposal"]):
    def open(self) -> ProposalQuerySet:
        return self.filter(state__in=OPEN_STATES)

    def inbox_of(self, user: User) -> ProposalQuerySet:
        """What this person can review now, and what was returned to them, across their experiments."""
        wrote = models.Exists(Proposal.editors.through.objects.filter(proposal=models.OuterRef("id"), user=user))
        to_review = models.Q(
            ~wrote | models.Q(experiment__self_review=True),
            state=State.PENDING,
            experiment__memberships__role__in=roles_that(May.REVIEW),
        )
        to_revise = models.Q(state=State.RETURNED, author=user)
        # Within one `filter`, every condition on a membership is about the same one: this person's.
        return self.open().filter(
            to_review | to_revise, experiment__memberships__user=user, experiment__memberships__is_active=True
        )


class Proposal(models.Model):
    """A change that waits for a second person."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    experiment = models.ForeignKey(Experiment, models.PROTECT, related_name="proposals")
    kind = models.CharField(max_length=30)
    title = models.CharField(max_length=300)
    #: What is approved. The checksum covers this and nothing else.
    content = models.JSONField()
    checksum = models.CharField(max_length=64)
    #: What Foldlock worked out to help the reviewer, such as the effect on counts.
    details = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    #: Everyone who wrote any of it, the author included.
    editors = models.ManyToManyField(User, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    objects = ProposalQuerySet.as_manager()

    class Meta:
        ordering = ["created_at"]
        indexes = [models.Index(fields=["experiment", "state", "kind"])]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("reviews:proposal", args=[self.experiment_id, self.id])

    @property
    def rules(self) -> Kind:
        return KINDS[self.kind]

    @property
    def is_open(self) -> bool:
        return self.state in OPEN_STATES

    @property
    def subject(self) -> str:
        """What its comments are filed under."""
        return f"proposal:{self.id}"


class Review(AppendOnly):
    proposal = models.ForeignKey(Proposal, models.PROTECT, related_name="reviews")
    reviewer = models.ForeignKey(User, models.PROTECT, related_name="+")
    outcome = models.CharField(max_length=10, choices=OUTCOMES)
    checksum = models.CharField(max_length=64)
    comment = models.TextField(blank=True)
    #: The names of the boxes that the reviewer ticked.
    options = models.JSONField(default=list)
    is_self_review = models.BooleanField()
    #: The number of the ledger entry that records it.
    entry = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["entry"]
        constraints = [
            models.UniqueConstraint(fields=["proposal"], condition=models.Q(outcome="approved"), name="approved_once")
        ]

    def __str__(self) -> str:
        return f"{self.outcome} by {self.reviewer}"


class Comment(AppendOnly):
    experiment = models.ForeignKey(Experiment, models.PROTECT, related_name="comments")
    #: What it is about, as `kind:id`.
    subject = models.CharField(max_length=100)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["experiment", "subject"])]

    def __str__(self) -> str:
        return f"Comment by {self.author}"
