"""`foldlock check`"""

import click
lazy from django.core.management import CommandError, call_command

from foldlock.cli import site
lazy from foldlock.operations import integrity


@click.command()
@click.option("--deploy", is_flag=True, help="Check the settings against Django's deployment checklist instead.")
@site.data_dir_option
def command(deploy: bool) -> None:
    """Verify every ledger, every stored file and the database's guards."""
    site.set_up(migrate=False)

    if not deploy:
        site.conclude(integrity.inspect())
        return
    try:
        call_command("check", deploy=True, fail_level="WARNING", tags=["security"])
    except CommandError as error:
        raise click.ClickException(str(error)) from error
