"""Actions on API tokens."""

from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from knox.models import AuthToken

from registry.experiments.models import ApiToken, Experiment, User
from registry.experiments.permissions import May, authorise


def tokens_of(user: User) -> QuerySet[ApiToken]:
    return user.api_tokens.filter(credential__isnull=False).select_related("experiment")


@transaction.atomic
def issue_token(*, user: User, name: str, experiment: Experiment | None = None) -> tuple[ApiToken, str]:
    if experiment:
        authorise(user, experiment, May.READ)
    credential, secret = AuthToken.objects.create(user=user)
    return ApiToken.objects.create(user=user, name=name, experiment=experiment, credential=credential), secret


def revoke_token(*, user: User, token_id: UUID) -> None:
    token = get_object_or_404(tokens_of(user), id=token_id)
    AuthToken.objects.filter(details=token).delete()
