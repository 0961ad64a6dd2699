"""The `foldlock` command."""

from importlib import import_module
from typing import Any

import click

from registry.core.errors import InputError
from registry.experiments.refusals import Refused

#: Each is a module here that holds a click command called `command`.
COMMANDS = (
    "audit",
    "split",
    "ladder",
    "verify",
    "serve",
    "worker",
    "user",
    "keys",
    "demo",
    "backup",
    "restore",
    "check",
)


class UnusableInput(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    """Imports only the command that runs, so that those that work on a local file never load Django."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return import_module(f"foldlock.cli.{name}").command if name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, Refused) as error:
            raise UnusableInput(str(error)) from error


@click.group(cls=Commands)
@click.version_option(package_name="foldlock")
def main() -> None:
    """Pre-register a machine-learning experiment, audit it for leakage, and open its final test once."""
