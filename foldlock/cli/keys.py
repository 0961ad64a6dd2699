"""`foldlock keys`"""

import click

from foldlock.cli import site
from foldlock.operations import home


@click.command()
@site.data_dir_option
def command() -> None:
    """Create the secret key and the signing key, unless they exist."""
    home.create_missing_keys()
    click.echo(f"The keys are in {home.key_file('signing').parent}")
