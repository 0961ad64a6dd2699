"""Sign-in through an OpenID Connect provider."""

import logging
from typing import Any

from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from django.conf import settings
from django.http import HttpRequest
from requests import RequestException

log = logging.getLogger(__name__)


class ProviderAdapter(DefaultSocialAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest, sociallogin: SocialLogin) -> bool:
        """A public provider knows everybody, so its users need an invitation unless the operator says otherwise."""
        return settings.OIDC_SIGN_UP or super().is_open_for_signup(request, sociallogin)

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, error: Any = None, exception: Any = None, extra_context: Any = None
    ) -> None:
        """The page sends people to the operator, who needs something to go on."""
        if isinstance(exception, RequestException):
            # The provider is away, which `outages` explains.
            raise exception
        log.warning("A sign-in through the provider failed", exc_info=exception)
