"""Email about reviews. It names the experiment and links to the proposal, and holds nothing from the table."""

from collections.abc import Iterable

from django.conf import settings

from registry.experiments.members import members_of
from registry.experiments.models import User
from registry.experiments.permissions import May
from registry.jobs.actions import enqueue
from registry.reviews.models import Proposal, Review


def tell_reviewers(proposal: Proposal) -> None:
    reviewers = members_of(proposal.experiment, May.REVIEW).exclude(user__in=proposal.editors.all())
    _send(proposal, "is waiting for your review", (membership.user for membership in reviewers))


def tell_author(review: Review) -> None:
    authors = (
        members_of(review.proposal.experiment).filter(user=review.proposal.author_id).exclude(user=review.reviewer)
    )
    _send(review.proposal, f"of yours was {review.outcome}", (membership.user for membership in authors))


def _send(proposal: Proposal, news: str, people: Iterable[User]) -> None:
    if settings.EMAIL_ENABLED and (readers := [str(user.id) for user in people if user.email and user.wants_email]):
        enqueue(
            "send-email", experiment_id=proposal.experiment_id, proposal=str(proposal.id), news=news, readers=readers
        )
