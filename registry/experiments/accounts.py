"""Who may open an account: an invited person, or the first person on a new installation."""

import logging
from typing import Any
from uuid import UUID

from allauth.account.adapter import DefaultAccountAdapter
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from registry.core.errors import InputError
from registry.experiments import members
from registry.experiments.models import User
from registry.experiments.refusals import Blocked
from registry.ledger import chain

log = logging.getLogger(__name__)

#: Session key for the secret of the link that brought a visitor here.
PASS = "sign_up_pass"
#: Locked as if it were an experiment's ID.
SIGN_UPS = UUID(int=0)


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        secret = request.session.get(PASS, "")
        return settings.OPEN_SIGN_UP or opens_first_account(secret) or bool(members.find_invitation(secret))

    def save_user(self, request: HttpRequest, user: User, form: object, commit: bool = True) -> User:
        user = super().save_user(request, user, form, commit=False)
        if commit:
            is_open = settings.OPEN_SIGN_UP or (settings.OIDC_SIGN_UP and hasattr(form, "sociallogin"))
            _admit(user, request.session.pop(PASS, ""), needs_link=not is_open)
        return user

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        if not settings.EMAIL_ENABLED:
            return
        try:
            super().send_mail(template_prefix, email, context)
        except OSError:
            # An error page would tell a stranger which addresses have an account.
            log.exception("The mail server did not take a message")

    def post_login(self, request: HttpRequest, user: User, **details: Any) -> HttpResponse:
        # A newcomer may have set out from the invitation's page, which has nothing more to offer them.
        if details["signup"]:
            details["redirect_url"] = _first_page(user)
        return super().post_login(request, user, **details)


@transaction.atomic
def _admit(user: User, secret: str, *, needs_link: bool) -> None:
    """Check the link and use it up under one lock, so that forms sent together cannot open an account each."""
    chain.lock(SIGN_UPS)
    invitation = members.find_invitation(secret)
    if needs_link and not (invitation or opens_first_account(secret)):
        raise Blocked("That link has just been used. If that was you, sign in. Otherwise ask for a new one.")
    user.save()
    if invitation:
        members.accept_invitation(actor=user, secret=secret)


def _first_page(user: User) -> str:
    joined = user.memberships.first()
    return joined.experiment.get_absolute_url() if joined else reverse("experiments:new")


def create_user(*, username: str, password: str | None = None, email: str = "") -> User:
    if User.objects.filter(username__iexact=username).exists():
        raise InputError(f"There is already an account called “{username}”.")
    user = User(username=username, email=email)
    user.set_password(password)
    try:
        user.full_clean()
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from error
    user.save()
    return user


def first_account_link() -> str | None:
    return None if User.objects.exists() else reverse("experiments:welcome", args=[_first_account_secret()])


def opens_first_account(secret: str) -> bool:
    return constant_time_compare(secret, _first_account_secret()) and not User.objects.exists()


def _first_account_secret() -> str:
    return salted_hmac("first account", "", algorithm="sha256").hexdigest()[:32]
