"""`foldlock user`"""

import click
lazy from allauth.account.forms import default_token_generator
lazy from allauth.account.utils import user_pk_to_url_str
lazy from django.conf import settings
lazy from django.urls import reverse

from foldlock.cli import site
from registry.core.errors import InputError
lazy from registry.experiments.accounts import create_user
lazy from registry.experiments.models import User
lazy from registry.experiments.tokens import issue_token


@click.group()
def command() -> None:
    """Manage accounts."""


@command.command()
@click.argument("name")
@click.option("--email", default="", help="For password resets and notices.")
@click.option("--token", is_flag=True, help="Print an API token as the last line.")
@site.data_dir_option
def add(name: str, email: str, token: bool) -> None:
    """Create an account, and print a link for choosing its password."""
    site.set_up()

    user = create_user(username=name, email=email)
    click.echo(f"Created {user.username}. {_password_link(user)}")
    if token:
        click.echo(issue_token(user=user, name="Command line")[1])


@command.command()
@click.argument("name")
@site.data_dir_option
def reset(name: str) -> None:
    """Print a link for choosing a new password, where email cannot send one."""
    click.echo(_password_link(_find(name)))


@command.command()
@click.argument("name")
@click.option("--undo", is_flag=True, help="Let the account sign in again.")
@site.data_dir_option
def deactivate(name: str, undo: bool) -> None:
    """Stop an account's sign-ins and tokens. What it did stays on record."""
    user = _find(name)
    user.is_active = undo
    user.save(update_fields=["is_active"])
    click.echo(f"{user.username} can {'now' if undo else 'no longer'} sign in.")


def _find(name: str) -> User:
    site.set_up()

    if user := User.objects.filter(username__iexact=name).first():
        return user
    raise InputError(f"There is no account called “{name}”.")


def _password_link(user: User) -> str:
    parts = {"uidb36": user_pk_to_url_str(user), "key": default_token_generator.make_token(user)}
    path = reverse("account_reset_password_from_key", kwargs=parts)
    return f"Choose a password with this link, which works once, for three days: {settings.SITE_URL}{path}"
