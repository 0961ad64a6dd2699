"""Who outside the team may read a registration: publishing, links and withdrawal."""

from dataclasses import dataclass
from datetime import date
from uuid import UUID

from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone

from registry.evidence.models import Link, Publication, Variant, Withdrawal
from registry.experiments.acting import Event, acting
from registry.experiments.link_secrets import digest_of, new_secret
from registry.experiments.models import Experiment, User
from registry.experiments.permissions import May
from registry.experiments.refusals import Blocked, Refused, enforce

PUBLISHED = Event("registration.published", "made the registration public from {opens_on}")
CALLED_OFF = Event("registration.called-off", "called off the publication before its date")
WITHDRAWN = Event("registration.withdrawn", "withdrew the registration: {reason}")
LINK_MADE = Event("link.made", "made a link to the registration")
LINK_REVOKED = Event("link.revoked", "revoked a link to the registration")


@dataclass(frozen=True)
class Visit:
    """What an outsider has been let in to."""

    experiment: Experiment
    anonymous: bool
    by_link: bool

    @property
    def variant(self) -> Variant:
        return Variant.ANONYMOUS if self.anonymous else Variant.NO_ROWS

    def require_standing(self) -> None:
        if withdrawal_of(self.experiment):
            raise Blocked("This registration was withdrawn, so its evidence is no longer offered.")


def find_visit(key: str) -> Visit:
    """`key` is a link's secret, or the key of a publication."""
    if link := Link.objects.filter(digest=digest_of(key)).first():
        return Visit(link.experiment, link.anonymous, by_link=True)
    try:
        publication = Publication.objects.filter(key=UUID(key)).first()
    except ValueError:
        raise Http404 from None
    if not (publication and publication.is_public):
        raise Http404
    return Visit(publication.experiment, publication.anonymous, by_link=False)


def publication_of(experiment: Experiment) -> Publication | None:
    return Publication.objects.filter(experiment=experiment).first()


def withdrawal_of(experiment: Experiment) -> Withdrawal | None:
    return Withdrawal.objects.filter(experiment=experiment).first()


def why_not_publish(experiment: Experiment) -> Refused | None:
    if withdrawal_of(experiment):
        return Blocked("This registration was withdrawn.")
    return None if experiment.plans.exists() else Blocked("Freeze the plan first: until then nothing is registered.")


def publish(
    *, actor: User, experiment: Experiment, opens_on: date | None = None, anonymous: bool = False
) -> Publication:
    """Once it is public it stays so, and all that can change is that the names are added."""
    today = timezone.now().date()
    opens_on = max(opens_on or today, today)
    with acting(actor, experiment, May.MANAGE):
        enforce(why_not_publish(experiment))
        if (current := publication_of(experiment)) and current.is_public:
            if anonymous or opens_on > today or not current.anonymous:
                raise Blocked("This registration is public already. It can be withdrawn, but not hidden again.")
            opens_on = current.opens_on
        terms = {"opens_on": opens_on, "anonymous": anonymous}
        PUBLISHED.record(experiment, actor, opens_on=opens_on, anonymous=anonymous)
        return Publication.objects.update_or_create(experiment=experiment, defaults=terms)[0]


def call_off(*, actor: User, experiment: Experiment) -> None:
    with acting(actor, experiment, May.MANAGE):
        publication = publication_of(experiment)
        if not publication or publication.is_public:
            raise Blocked("Only a publication whose date has not come can be called off.")
        publication.delete()
        CALLED_OFF.record(experiment, actor)


def make_link(*, actor: User, experiment: Experiment, name: str, anonymous: bool) -> tuple[Link, str]:
    """Returns the link's secret too, which is not stored."""
    secret = new_secret()
    with acting(actor, experiment, May.MANAGE):
        link = experiment.links.create(name=name, anonymous=anonymous, digest=digest_of(secret))
        LINK_MADE.record(experiment, actor, link=str(link.id), anonymous=anonymous)
    return link, secret


def revoke_link(*, actor: User, experiment: Experiment, link_id: UUID) -> None:
    with acting(actor, experiment, May.MANAGE):
        get_object_or_404(experiment.links, id=link_id).delete()
        LINK_REVOKED.record(experiment, actor, link=str(link_id))


def withdraw(*, actor: User, experiment: Experiment, reason: str) -> Withdrawal:
    with acting(actor, experiment, May.MANAGE):
        if withdrawal_of(experiment):
            raise Blocked("This registration was withdrawn already.")
        # What was still under embargo must not be made public by its own withdrawal.
        if (publication := publication_of(experiment)) and not publication.is_public:
            call_off(actor=actor, experiment=experiment)
        WITHDRAWN.record(experiment, actor, private={"reason": reason})
        return Withdrawal.objects.create(experiment=experiment, reason=reason)
