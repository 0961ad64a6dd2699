"""The sample's accounts, one for each role."""

from dataclasses import dataclass
from typing import Self

from django.utils.crypto import salted_hmac

from registry.experiments.accounts import create_user
from registry.experiments.models import Role, User


@dataclass(frozen=True)
class Cast:
    owner: User
    analyst: User
    reviewer: User
    viewer: User

    @classmethod
    def gather(cls) -> Self:
        return cls(**{role: _account(role) for role in Role.values})

    def sign_in_lines(self) -> list[str]:
        return [f"  {role + ':':<10}username {username(role):<15}password {password(role)}" for role in Role.values]


def username(role: str) -> str:
    return f"demo-{role}"


def password(role: str) -> str:
    """Made from this installation's secret key, so that it is no default and can still be printed on every start."""
    return salted_hmac("sample account", role, algorithm="sha256").hexdigest()[:16]


def _account(role: str) -> User:
    existing = User.objects.filter(username=username(role)).first()
    return existing or create_user(username=username(role), password=password(role))
