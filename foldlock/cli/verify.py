"""`foldlock verify`"""

import json
import re
import textwrap
from pathlib import Path
from typing import Any

import click

from registry.core.errors import InputError
from registry.core.phrases import counted
from registry.core.verification import Report, verify_package

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
LARGEST_SLIP = 100_000
MOST_SHOWN = 50


@click.command()
@click.argument("package", type=FILE)
@click.option("--receipt", "receipts", type=FILE, multiple=True, help="A receipt that the history must still contain.")
@click.option("--key", type=FILE, help="The server's public key, saved from /.well-known/foldlock-key.")
def command(package: Path, receipts: tuple[Path, ...], key: Path | None) -> None:
    """Check an evidence package offline: its files, its ledger and their signatures."""
    report = verify_package(package, receipts=[_receipt(path) for path in receipts], key=_key(key) if key else None)
    if report.problems:
        click.echo(f"{package.name} FAILED verification, with {counted(len(report.problems), 'problem')}:")
        for problem in report.problems[:MOST_SHOWN]:
            click.echo(f"- {_printable(problem)}")
        raise SystemExit(1)
    click.echo(f"{package.name} is verified: {report.files:,} files and {report.entries:,} ledger entries are intact.")
    for paragraph in _notes(report, knows_key=bool(key), receipts=len(receipts)):
        click.echo(f"\n{textwrap.fill(_printable(paragraph), 100, break_long_words=False)}")


def _notes(report: Report, *, knows_key: bool, receipts: int) -> list[str]:
    unknown = f"Anyone can make a key, so compare this one with the server's, or pass --key. It is {report.key}"
    return [
        "It was signed with the key that you gave." if knows_key else unknown,
        *([f"The history agrees with {counted(receipts, 'receipt')}."] if receipts else []),
        *([f"Verdict, as of entry {report.verdict.entry:,}: {report.verdict.paragraph}"] if report.verdict else []),
    ]


def _printable(text: str) -> str:
    """A name in a zip may hold codes that would take over a terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)


def _text(path: Path) -> str:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(LARGEST_SLIP)


def _receipt(path: Path) -> Any:
    try:
        return json.loads(_text(path))
    except (RecursionError, ValueError) as error:
        raise InputError(f"{path.name} is not a receipt: it cannot be read as JSON.") from error


def _key(path: Path) -> str:
    keys = re.findall(r"\b[0-9a-f]{64}\b", _text(path).lower())
    if len(keys) != 1:
        raise InputError(f"{path.name} does not hold one public key. Save it from /.well-known/foldlock-key.")
    return str(keys[0])
