"""`foldlock audit`: check a local file, with no server, database or account."""

import json
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import click
lazy from tqdm import tqdm

from audit.checks import Design, Family, Registered, Report, Severity, run_audit
from audit.checks.engine import Progress
from foldlock.cli.options import LocalFile, table_options
from registry.core.reading import ReadSettings
from registry.core.table import headers
lazy from audit.reports.html import as_html
lazy from audit.reports.terminal import as_text
lazy from predictors.declaring import declarations
lazy from predictors.eligibility import Columns
lazy from predictors.importing import read_register

#: A smaller file is done before anyone could read a progress bar.
LONG_WORK_BYTES = 20_000_000


@click.command()
@table_options
@click.option("--only", type=click.Choice([family.value for family in Family]), help="Run one family of checks.")
@click.option("--format", "style", type=click.Choice(["text", "json", "html"]), default="text", show_default=True)
@click.option(
    "--register", type=click.Path(path_type=Path, readable=False), help="A predictor register to hold the table to."
)
def command(local: LocalFile, register: Path | None, only: str | None, style: str) -> None:
    """Check a table for leakage and other faults.

    The exit status is 1 if there are errors or a check crashed, 2 if the file cannot be used, and otherwise 0.
    """
    with _progress(local) as progress:
        design = Design(claim=local.claim, cutoff=local.cutoff, buffer=local.buffer)
        design = _with_register(design, register, local) if register else design
        report = run_audit(local.table, local.roles, design, only=only, progress=progress)
    click.echo(_written(report, local.path.name, style))
    sys.exit(1 if report.count(Severity.ERROR) or report.crashed else 0)


def _with_register(design: Design, path: Path, local: LocalFile) -> Design:
    names = headers(local.table)
    entries = read_register(path, names, ReadSettings(encoding=local.settings.encoding))
    declared = declarations(entries, Columns(names, outcomes=local.roles.columns("target", "label_time")))
    register = {column: Registered(**entry) for column, entry in declared["register"].items()}
    return replace(design, register=register, ranges=declared["ranges"])


@contextmanager
def _progress(local: LocalFile) -> Iterator[Progress | None]:
    if not (sys.stderr.isatty() and local.path.is_file() and local.path.stat().st_size > LONG_WORK_BYTES):
        yield None
        return
    with tqdm(total=1, desc="reading", leave=False, bar_format="{percentage:3.0f}% |{bar:30}| {elapsed} {desc}") as bar:

        def show(share: float, step: str) -> None:
            bar.n = share
            bar.set_description_str(step)

        yield show


def _written(report: Report, name: str, style: str) -> str | bytes:
    if style == "json":
        return json.dumps(report.as_json(), indent=2, allow_nan=False)
    if style == "html":
        # As bytes, because the page declares UTF-8 whatever the console uses.
        return as_html(report, name).encode(errors="replace")
    return as_text(report, name, width=min(shutil.get_terminal_size().columns, 110))
