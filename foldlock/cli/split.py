"""`foldlock split`: write the fold registry of a local file."""

from pathlib import Path
from typing import Any

import click
import numpy as np
import pyarrow as pa

from foldlock.cli.options import LocalFile, table_options
from registry.core import splitting
from registry.core.arrays import flags, from_numpy, numbers
from registry.core.errors import InputError
from registry.core.identity import hash_text, observation_ids
from registry.core.modelling import infer_task
from registry.core.roles import HeaderIndex
from registry.core.table import EXCLUDED, ID, SIDE, Side, headers, with_column
from registry.core.writing import write_csv


@click.command("split")
@table_options
@click.option("--strategy", type=click.Choice(sorted(splitting.STRATEGIES)), help="By default, the claim's own.")
@click.option("--folds", type=int, help="By default five, or one for each site.")
@click.option("--seed", type=int, default=0, show_default=True)
@click.option("--repeats", type=int, help="Draw the folds this many times.")
@click.option("--inner-folds", type=int, help="Also divide each fold's training rows, for tuning.")
@click.option("--fraction", type=float, help="The share that holdout validates on; by default 0.25.")
@click.option("--stratify", is_flag=True, help="Balance the target over sites or blocks.")
@click.option("--protect", metavar="A,B", help="The columns whose values stay in one fold; by default the group.")
@click.option("--crossed", is_flag=True, help="Hold out each protected column, and drop the rows that mix them.")
@click.option("--block-size", type=float, help="Make blocks of this side from the coordinates.")
@click.option("--period", help="hour, day, week, month, quarter or year; a length if time is a number.")
@click.option("--gap", type=float, help="Days left out before each forward fold; time units if time is a number.")
@click.option("--out", required=True, type=click.Path(path_type=Path), help="The CSV file to write.")
def command(local: LocalFile, out: Path, protect: str | None, **settings: Any) -> None:
    """Divide the development rows of FILE into folds, and write their registry."""
    companion = out.with_name(f"{out.stem}_companion{out.suffix}")
    if any(path.exists() and local.path.exists() and path.samefile(local.path) for path in (out, companion)):
        raise InputError("That would overwrite the table itself. Give --out another name.")
    replacing = out.exists()
    protected = _columns(local, protect)
    listed = _listed_rows(local, protected or [])
    development = _only(listed, numbers(listed[SIDE]) == Side.DEVELOPMENT)
    task = infer_task(development[local.roles.target])
    settings |= {"buffer": local.buffer, "cutoff": local.given_cutoff, "protect": protected}
    design = splitting.default_design(local.claim, local.roles, task, **settings)
    folds = splitting.make_folds(development, local.roles, design, task=task)

    _write(splitting.registry_table(folds, listed, local.roles), out)
    _show(splitting.summarise(folds, development, local.roles, task=task))
    click.echo(
        f"\nWrote {out}: {len(development):,} development rows and {len(listed) - len(development):,} test rows."
    )
    if unlisted := len(local.table) - len(listed):
        click.echo(f"Not listed: {unlisted:,} rows that are excluded or on neither side.")
    if len(details := splitting.companion_table(folds, development)):
        _write(details, companion)
        click.echo(f"Wrote {companion}: repeats, inner folds and dropped rows. Apply it together with the registry.")
    elif replacing and companion.is_file():
        companion.unlink()
        click.echo(f"Removed {companion}, which went with the registry that was replaced.")
    if not splitting.fits(folds.design, local.claim, local.roles, design.protect or None):
        click.echo(f"These folds do not test the {local.claim} claim: a score will not hold for {local.claim.subject}.")


def _listed_rows(local: LocalFile, protected: list[str]) -> pa.Table:
    """The included development and test rows, each with an ID of its own."""
    table = local.table
    if local.roles.id:
        # With no ID, a row is known by all its cells. With one, the predictors need not be copied along.
        needed = {*local.roles.open_columns, *local.roles.columns("target", "label_time"), *protected}
        table = table.drop_columns([name for name in headers(table) if name not in needed])
    else:
        table = with_column(table, ID, observation_ids(table, local.roles))
    table = _only(table, ~flags(table[EXCLUDED]) & (numbers(table[SIDE]) != Side.UNASSIGNED))
    if local.roles.id and (table[ID].null_count or _has_repeats(table[ID])):
        raise InputError(
            f"Some IDs in “{', '.join(local.roles.id)}” are blank or repeated, so a registry could not tell those "
            'rows apart. `foldlock audit` lists them; --id "" makes new IDs instead.'
        )
    return table


def _has_repeats(ids: pa.ChunkedArray) -> bool:
    # Sorting hashes is several times quicker than counting distinct texts, which only a match needs.
    return not np.diff(np.sort(hash_text(ids))).all() and len(ids.unique()) < len(ids)


def _only(table: pa.Table, wanted: np.ndarray) -> pa.Table:
    return table if wanted.all() else table.filter(from_numpy(wanted))


def _columns(local: LocalFile, names: str | None) -> list[str] | None:
    if names is None:
        return None
    index = HeaderIndex(headers(local.table))
    return [index.require(name.strip(), "protect") for name in names.split(",") if name.strip()]


def _write(table: pa.Table, path: Path) -> None:
    try:
        with path.open("wb") as sink:
            write_csv(table, sink, for_people=True)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error


def _show(summary: dict[str, Any]) -> None:
    click.echo(f"{splitting.describe(summary)}.\n")
    lines = splitting.summary_grid(summary)
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        click.echo("  ".join(cell.rjust(width) for cell, width in zip(line, widths, strict=True)))
