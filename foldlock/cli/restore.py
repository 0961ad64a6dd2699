"""`foldlock restore`"""

from pathlib import Path

import click

from foldlock.cli import site
from foldlock.operations import home
from registry.core.errors import InputError
lazy from foldlock.operations import backups


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--despite-damage", is_flag=True, help="Restore even if a ledger or a file does not verify.")
@site.data_dir_option
def command(file: Path, despite_damage: bool) -> None:
    """Fill an empty installation from the backup FILE, verifying every ledger and file."""
    # The settings need keys in order to load. Those of the backup take their place.
    home.create_missing_keys()
    site.set_up(migrate=False)

    try:
        report = backups.restore(file, despite_damage=despite_damage)
    except OSError as error:
        raise InputError(f"The backup could not be restored: {error.strerror}.") from error
    if report.problems and not despite_damage:
        click.echo("No record was restored. Use another backup, or --despite-damage.")
    else:
        click.echo("Restored. Each ledger records this, and unused release approvals must be given again.")
    site.conclude(report)
