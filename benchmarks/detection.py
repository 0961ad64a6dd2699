"""How often each check finds a planted fault, and how often it fires on an honest table."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product

import click

from audit.checks import Family, Severity
from benchmarks.faults import FAULTS
from benchmarks.lookalikes import LOOKALIKES
from benchmarks.tables import Shape
from benchmarks.timing import markdown
from benchmarks.trials import Trial
from registry.core.claims import Task

SIZES = (100, 1_000, 10_000)
VARIANTS = ({}, {"gaps": 0.1, "whole": 0.5}, {"skewed": True, "coordinates": True}, {"measures": 40, "split": False})


def shapes(rows: int) -> Iterator[Shape]:
    return (Shape(rows=rows, task=task, **variant) for task, variant in product(Task, VARIANTS))


def planted(rows: int, seeds: int) -> dict[str, list[bool]]:
    """By check, whether each fault planted for it was found, with its columns named."""
    found = defaultdict(list)
    for seed, (_, shape, fault) in enumerate(product(range(seeds), shapes(rows), FAULTS.values())):
        if fault.suits(shape):
            trial = Trial.start(shape, seed)
            columns = fault.plant(trial)
            found[fault.check].append(fault.is_found(trial.audit(), columns))
    return found


def honest(sizes: tuple[int, ...], seeds: int) -> Iterator[set[str]]:
    """For each honest table, the checks that crashed or gave an error or a warning."""
    every_shape = [shape for rows in sizes for shape in shapes(rows)]
    for seed, (_, shape, change) in enumerate(product(range(seeds), every_shape, LOOKALIKES.values())):
        trial = Trial.start(shape, seed)
        change(trial)
        report = trial.audit()
        yield {*report.crashed, *(each.check for each in report.findings if each.severity is not Severity.NOTE)}


@click.command(help=__doc__)
@click.option("--rows", "sizes", type=int, multiple=True, default=SIZES, show_default=True)
@click.option("--seeds", default=1, show_default=True, help="Tables of each shape, for each fault.")
def main(sizes: tuple[int, ...], seeds: int) -> None:
    found, alarms = [planted(rows, seeds) for rows in sizes], list(honest(sizes, seeds))
    fired = Counter(name for names in alarms for name in names)
    lines = [
        [
            f"`{check.name}`",
            *(f"{sum(at_size[check.name])} of {len(at_size[check.name])}" for at_size in found),
            "a note" if check.severity is Severity.NOTE else fired[check.name],
        ]
        for family in Family
        for check in family.checks
    ]
    header = ["Check", *(f"Found, {rows:,} rows" for rows in sizes), f"Fired on {len(alarms):,} honest tables"]
    click.echo(markdown(header, lines))
    click.echo(f"\nHonest tables with any error or warning: {sum(map(bool, alarms))} of {len(alarms):,}.")


if __name__ == "__main__":
    main()
