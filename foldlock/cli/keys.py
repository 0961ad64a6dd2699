"""`foldlock keys`"""

from pathlib import Path

import click

from foldlock.cli import site
from foldlock.operations import home


@click.command()
@click.option(
    "--password-file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also put a random database password in this file, unless it exists.",
)
@site.data_dir_option
def command(password_file: Path | None) -> None:
    """Create the secret key and the signing key, unless they exist."""
    home.create_missing_keys()
    if password_file:
        home.create_secret(password_file)
    click.echo(f"The keys are in {home.key_file('signing').parent}")
