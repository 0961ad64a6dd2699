"""Actions on who belongs to an experiment."""

from datetime import timedelta
from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from registry.core.errors import InputError
from registry.experiments.acting import Event, acting, locked
from registry.experiments.link_secrets import digest_of, new_secret
from registry.experiments.models import Experiment, Invitation, Membership, Role, User
from registry.experiments.permissions import May, role_of, roles_that
from registry.experiments.refusals import Blocked
from registry.ledger.models import alias

INVITATION_LIFE = timedelta(days=14)

ROLE_GIVEN = Event("member.role-given", "gave {name} the role of {role}")
REMOVED = Event("member.removed", "ended the membership of {name}")
INVITED = Event("invitation.made", "made an invitation for the role of {role}")
INVITATION_REVOKED = Event("invitation.revoked", "revoked an invitation")


def members_of(experiment: Experiment, may: May = May.READ) -> QuerySet[Membership]:
    present = experiment.memberships.filter(is_active=True, user__is_active=True)
    return present.filter(role__in=roles_that(may)).select_related("user")


def add_member(*, actor: User, experiment: Experiment, username: str, role: str) -> Membership:
    with acting(actor, experiment, May.MANAGE):
        user = User.objects.filter(username__iexact=username, is_active=True).first()
        if user is None:
            raise InputError(
                f"Nobody here is called “{username}”. Send an invitation link instead.", setting="username"
            )
        if role_of(user, experiment):
            raise InputError(f"{user} is a member already.", setting="username")
        return admit(actor=actor, experiment=experiment, user=user, role=role)


def change_role(*, actor: User, experiment: Experiment, user: User, role: str) -> Membership:
    with acting(actor, experiment, May.MANAGE):
        membership = get_object_or_404(experiment.memberships, user=user, is_active=True)
        if membership.role == role:
            return membership
        _keep_an_owner(membership)
        return admit(actor=actor, experiment=experiment, user=user, role=role)


def remove_member(*, actor: User, experiment: Experiment, user: User) -> None:
    with acting(actor, experiment, May.READ if user == actor else May.MANAGE):
        membership = get_object_or_404(experiment.memberships, user=user, is_active=True)
        _keep_an_owner(membership)
        membership.is_active = False
        membership.save()
        REMOVED.record(experiment, actor, member=alias(experiment.id, user.id), private={"name": user.username})


def admit(*, actor: User, experiment: Experiment, user: User, role: str) -> Membership:
    """The step that the actions share; they have taken the lock and authorised it."""
    membership, _ = experiment.memberships.update_or_create(user=user, defaults={"role": role, "is_active": True})
    ROLE_GIVEN.record(
        experiment, actor, member=alias(experiment.id, user.id), role=str(role), private={"name": user.username}
    )
    return membership


def invite(*, actor: User, experiment: Experiment, role: str) -> tuple[Invitation, str]:
    """Make a link for one person. Returns its secret too, which is not stored."""
    secret = new_secret()
    with acting(actor, experiment, May.MANAGE):
        invitation = experiment.invitations.create(
            role=role, digest=digest_of(secret), invited_by=actor, expires_at=timezone.now() + INVITATION_LIFE
        )
        INVITED.record(experiment, actor, invitation=str(invitation.id), role=role)
    return invitation, secret


def revoke_invitation(*, actor: User, experiment: Experiment, invitation_id: UUID) -> None:
    with acting(actor, experiment, May.MANAGE):
        get_object_or_404(experiment.invitations, id=invitation_id).delete()
        INVITATION_REVOKED.record(experiment, actor, invitation=str(invitation_id))


def open_invitations(experiment: Experiment) -> QuerySet[Invitation]:
    return experiment.invitations.filter(expires_at__gt=timezone.now())


def find_invitation(secret: str) -> Invitation | None:
    """The invitation, while it is unused, in date, and its maker is still an owner."""
    invitation = Invitation.objects.filter(digest=digest_of(secret), expires_at__gt=timezone.now()).first()
    return invitation if invitation and role_of(invitation.invited_by, invitation.experiment) == Role.OWNER else None


def accept_invitation(*, actor: User, secret: str) -> Experiment:
    experiment = require_invitation(secret).experiment
    with locked(experiment):
        invitation = require_invitation(secret)
        if role := role_of(actor, experiment):
            raise Blocked(f"You belong to this experiment already, as {role}. The link still works for someone else.")
        admit(actor=invitation.invited_by, experiment=experiment, user=actor, role=invitation.role)
        invitation.delete()
    return experiment


def require_invitation(secret: str) -> Invitation:
    if invitation := find_invitation(secret):
        return invitation
    raise Blocked("This invitation has been used, has expired or was revoked. Ask the owner for a new link.")


def _keep_an_owner(membership: Membership) -> None:
    if membership.role == Role.OWNER and not members_of(membership.experiment, May.MANAGE).exclude(id=membership.id):
        raise Blocked("An experiment always has an owner. Make someone else an owner first.")
