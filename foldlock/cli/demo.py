"""`foldlock demo`"""

import os
import shutil
import tempfile
from pathlib import Path

import click

from foldlock.cli import site
from registry.core.errors import InputError
lazy from foldlock.sample import story
lazy from foldlock.sample.cast import Cast


@click.command()
@click.option(
    "--evidence",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    default="evidence.zip",
    help="Where to write the package; evidence.zip unless given.",
)
@site.data_dir_option
@click.pass_context
def command(context: click.Context, evidence: Path) -> None:
    """Take a synthetic experiment along the whole path, and write its evidence package.

    Unless a data folder or database is named, it runs in a temporary installation and leaves nothing else behind.
    """
    if not evidence.parent.is_dir():
        raise InputError(f"There is no folder {evidence.parent} to write the package in.")
    if not any(map(os.environ.get, ("FOLDLOCK_DATA_DIR", "DATABASE_URL", "REDIS_URL"))):
        os.environ["FOLDLOCK_DATA_DIR"] = context.with_resource(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
    site.set_up()

    cast = Cast.gather()
    click.echo("Uploading and auditing a synthetic table, and reserving its final test")
    experiment = story.begin(cast)
    click.echo("Repairing it, freezing the plan, comparing models and scoring one")
    story.finish(cast, experiment)
    shutil.copyfile(story.package(cast, experiment), evidence)
    click.echo(f"Wrote {evidence}. Open report.html in it, or check it with: foldlock verify {evidence}")
