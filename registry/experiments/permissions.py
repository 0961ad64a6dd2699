"""Who may do what. What the state allows is each app's own business."""

from enum import Enum

from django.http import Http404

from registry.experiments.models import Experiment, Membership, Role, User
from registry.experiments.refusals import Forbidden


class May(Enum):
    READ = "read this experiment"
    READ_ROWS = "see rows"
    COMMENT = "comment"
    UPLOAD = "upload data"
    WRITE = "change this experiment"
    REVIEW = "review"
    MANAGE = "manage this experiment"


_CONTRIBUTOR = {May.READ, May.READ_ROWS, May.COMMENT, May.UPLOAD}
GRANTS: dict[str, set[May]] = {
    Role.OWNER: set(May),
    Role.ANALYST: _CONTRIBUTOR | {May.WRITE},
    Role.REVIEWER: _CONTRIBUTOR | {May.REVIEW},
    Role.VIEWER: {May.READ},
}


def roles_that(may: May) -> list[str]:
    return [role for role, granted in GRANTS.items() if may in granted]


def role_of(user: User, experiment: Experiment) -> str | None:
    memberships = Membership.objects.filter(user=user, experiment=experiment, is_active=True, user__is_active=True)
    return memberships.values_list("role", flat=True).first()


def authorise(user: User, experiment: Experiment, may: May) -> None:
    require(role_of(user, experiment), may)


def require(role: str | None, may: May) -> None:
    if role is None:
        raise Http404
    if may not in GRANTS[role]:
        raise Forbidden(f"As {role} you may not {may.value}. That takes the role of {' or '.join(roles_that(may))}.")


def abilities(role: str) -> dict[str, bool]:
    """The same rule, in the form that a template asks it: `{% if may.write %}`."""
    return {may.name.lower(): may in GRANTS[role] for may in May}
