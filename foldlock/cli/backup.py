"""`foldlock backup`"""

from pathlib import Path

import click

from foldlock.cli import site
from registry.core.errors import InputError
lazy from foldlock.operations import backups, integrity


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@site.data_dir_option
def command(file: Path) -> None:
    """Write the whole installation to FILE. The site can stay in use."""
    site.set_up(migrate=False)

    try:
        backups.back_up(file)
    except OSError as error:
        raise InputError(f"The backup could not be written: {error.strerror}.") from error
    click.echo(f"Wrote {file}. It holds the keys and the sealed rows, so keep it as safe as the server.")
    site.conclude(integrity.inspect())
