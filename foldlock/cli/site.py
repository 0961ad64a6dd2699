"""What the commands that need the database have in common."""

import os
import signal
import sys
import tempfile
from pathlib import Path

import click
lazy import django
lazy from django.apps import apps
lazy from django.conf import settings

lazy from foldlock.operations import database
lazy from foldlock.operations.integrity import Report


def _choose_folder(context: click.Context, parameter: click.Parameter, folder: Path | None) -> None:
    # In the environment, where the settings and every child process find it.
    if folder:
        os.environ["FOLDLOCK_DATA_DIR"] = str(folder.resolve())


data_dir_option = click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    callback=_choose_folder,
    expose_value=False,
    help="Where Foldlock keeps its state. By default FOLDLOCK_DATA_DIR, or else your user data folder.",
)


def load_django() -> None:
    """Models can be imported only after this, so commands import them lazily."""
    if not apps.ready:
        os.environ["DJANGO_SETTINGS_MODULE"] = "foldlock.settings"
        django.setup()
        # Libraries spool uploads and downloads to temporary files. Those hold sealed rows, and /tmp may be memory.
        tempfile.tempdir = os.environ["TMPDIR"] = str(settings.FILE_UPLOAD_TEMP_DIR)


def set_up(*, migrate: bool = True) -> None:
    load_django()

    database.connect()
    if migrate:
        database.migrate()


def conclude(report: Report) -> None:
    click.echo("\n".join([*report.problems, report.summary]))
    if report.problems:
        raise click.exceptions.Exit(1)


def exit_on_sigterm() -> None:
    """Leave as on Ctrl-C, through every `finally`, so that running jobs are handed back."""
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(0))
