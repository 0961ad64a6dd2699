"""Sign-in through an OpenID Connect provider."""

from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from django.conf import settings
from django.http import HttpRequest


class ProviderAdapter(DefaultSocialAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest, sociallogin: SocialLogin) -> bool:
        """A public provider knows everybody, so its users need an invitation unless the operator says otherwise."""
        return settings.OIDC_SIGN_UP or super().is_open_for_signup(request, sociallogin)
