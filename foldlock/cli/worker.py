"""`foldlock worker`"""

import os
import threading
from contextlib import suppress
from pathlib import Path

import click
lazy from django.conf import settings

from foldlock.cli import site
from registry.core.errors import InputError
lazy from foldlock.operations.working import working

QUEUES = ("audits", "fits", "releases")


@click.command()
@click.option("--queue", "queues", type=click.Choice(QUEUES), multiple=True, help="Take only these. May be repeated.")
@click.option(
    "--heartbeat",
    type=click.Path(dir_okay=False, path_type=Path),
    envvar="FOLDLOCK_HEARTBEAT",
    help="A file to touch each second while the worker is well, for a health check.",
)
@site.data_dir_option
def command(queues: tuple[str, ...], heartbeat: Path | None) -> None:
    """Run a Celery worker for a site that uses Redis."""
    if not os.environ.get("REDIS_URL"):
        raise InputError("A separate worker needs REDIS_URL. Without Redis, `foldlock serve` runs the jobs itself.")
    site.set_up()

    slots = {queue: count for queue, count in settings.JOB_SLOTS.items() if count > 0 and queue in (queues or QUEUES)}
    if not slots:
        raise InputError("This worker would do nothing: each of its queues is set to no slots.")
    site.exit_on_sigterm()
    with suppress(KeyboardInterrupt), working(slots, heartbeat):
        click.echo(f"The worker is taking jobs from: {', '.join(slots)}")
        threading.Event().wait()
