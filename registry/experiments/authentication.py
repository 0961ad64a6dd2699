from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from knox.auth import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from registry.experiments.models import ApiToken, User


class BearerAuthentication(TokenAuthentication):
    """Leaves the token's `ApiToken`, with its name and scope, in `request.auth`."""

    def authenticate_credentials(self, token: bytes) -> tuple[User, ApiToken]:
        if not token.isalnum():
            raise AuthenticationFailed("Invalid token.")
        user, credential = super().authenticate_credentials(token)
        return user, credential.details


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerAuthentication
    name = "token"
    priority = 1

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
