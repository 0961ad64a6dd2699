"""`foldlock user`"""

import click

from foldlock.cli import site


@click.group()
def command() -> None:
    """Manage accounts."""


@command.command()
@click.argument("name")
@click.option("--email", default="", help="For password resets and notices.")
@click.option("--token", is_flag=True, help="Print an API token as the last line.")
@site.data_dir_option
def add(name: str, email: str, token: bool) -> None:
    """Create an account."""
    site.set_up()

    from registry.experiments.accounts import create_user
    from registry.experiments.tokens import issue_token

    user = create_user(username=name, password=None, email=email)
    click.echo(f"Created {user.username}.")
    if token:
        click.echo(issue_token(user=user, name="Command line")[1])
