"""The options that every command on a local file shares."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import pyarrow as pa

from registry.core.cells import parse_instant
from registry.core.claims import Claim
from registry.core.errors import InputError
from registry.core.modelling import as_modelling_table
from registry.core.reading import ReadSettings, read_with_roles
from registry.core.roles import LIST_ROLES, ROLE_NAMES, Roles
from registry.core.table import kind_of

_ROLE_HELP = {
    "id": "Columns that identify a row.",
    "target": "The column to predict.",
    "site": "The site that each row comes from.",
    "group": "The subject, plot, event or station that rows share.",
    "block": "The spatial block.",
    "date": "When the prediction is made.",
    "x": "The projected east coordinate.",
    "y": "The projected north coordinate.",
    "lon": "Longitude, in degrees.",
    "lat": "Latitude, in degrees.",
    "fold": "The cross-validation fold.",
    "partition": "Whether a row is development or test data.",
    "excluded": "Whether a row is excluded.",
    "reason": "Why a row is excluded.",
    "label_time": "When the label became available.",
    "source_keys": "Columns that lead back to the source records.",
    "predictors": "The predictors. By default, every column without a role.",
    "ignore": "Columns that are not predictors.",
}


@dataclass
class LocalFile:
    """A file and what the command line says about it. It is read when first needed."""

    path: Path
    settings: ReadSettings
    given_roles: dict[str, Any]
    given_claim: str | None = None
    given_cutoff: str | None = None
    buffer: float | None = None

    @functools.cached_property
    def source(self) -> tuple[pa.Table, Roles]:
        """The table as read, and its roles."""
        return read_with_roles(self.path, self.settings, self.given_roles)

    @functools.cached_property
    def table(self) -> pa.Table:
        """The modelling table. It has no ID column where IDs would have to be generated."""
        return as_modelling_table(*self.source, with_ids=False)

    @property
    def roles(self) -> Roles:
        return self.source[1]

    @property
    def claim(self) -> Claim:
        return Claim(self.given_claim) if self.given_claim else Claim.default_for(self.roles)

    @functools.cached_property
    def cutoff(self) -> float | None:
        if self.given_cutoff is None:
            return None
        column = self.roles.label_time or self.roles.date
        kind = kind_of(self.source[0], column) if column else None
        try:
            return parse_instant(self.given_cutoff, kind)
        except InputError as error:
            raise InputError(f"The cutoff {error.message}", setting="cutoff") from None


def table_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add FILE, the roles and the read settings to a click command, which receives them as one `LocalFile`."""

    @functools.wraps(command)
    def with_local_file(**options: Any) -> Any:
        local = _local_file(options)
        return command(local, **options)

    for option in reversed(_options()):
        option(with_local_file)
    return with_local_file


def _local_file(options: dict[str, Any]) -> LocalFile:
    """Takes its own options out of `options`."""
    named = {role: name for role in ROLE_NAMES if (name := options.pop(role)) is not None}
    roles = {role: _listed(name) if role in LIST_ROLES else name for role, name in named.items()}
    settings = ReadSettings(*(options.pop(name) for name in ("encoding", "day_first", "decimal", "sheet")))
    buffer = options.pop("buffer")
    if buffer is not None and not 0 <= buffer < math.inf:
        raise InputError("The buffer is a distance of zero or more.", setting="buffer")
    return LocalFile(options.pop("file"), settings, roles, options.pop("claim"), options.pop("cutoff"), buffer)


def _listed(names: str) -> list[str]:
    return [name.strip() for name in names.split(",") if name.strip()]


def _options() -> list[Callable[[Any], Any]]:
    roles = [
        click.option(f"--{role.replace('_', '-')}", metavar="A,B" if role in LIST_ROLES else "COLUMN", help=text)
        for role, text in _ROLE_HELP.items()
    ]
    return [
        click.argument("file", type=click.Path(path_type=Path, readable=False)),
        *roles,
        click.option(
            "--claim",
            type=click.Choice([claim.value for claim in Claim]),
            help="What the score should hold for. By default new-group if there is a group, else new-row.",
        ),
        click.option("--cutoff", metavar="TIME", help="When the model is fitted. Without a zone, UTC."),
        click.option("--buffer", type=float, help="The least distance across a boundary; metres for lon and lat."),
        click.option("--encoding", default="utf-8", show_default=True, help="The encoding of a text file."),
        click.option("--day-first/--month-first", default=None, help="How to read a date such as 05/03/2025."),
        click.option("--decimal", metavar="[.|,]", help="The decimal mark."),
        click.option("--sheet", help="The sheet of a workbook."),
    ]
