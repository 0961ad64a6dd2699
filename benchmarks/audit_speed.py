"""`foldlock audit`, as a whole process, against a process that imports pandas and reads the same file."""

import json
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import click
import pandas as pd

from benchmarks.faults import FAULTS
from benchmarks.tables import Shape, clean_table, thirty_columns, write_csv
from benchmarks.timing import Timing, bare_read, compare, foldlock, markdown
from benchmarks.trials import Trial

MILLION = 1_000_000
MANY_FAULTS = (
    "target_measured_again",
    "gaps_filled_with_the_target",
    "price_times_quantity",
    "site_without_the_instrument",
    "scaled_on_all_rows",
    "lowest_targets_dropped",
    "shuffled_serial_numbers",
    "one_row_saved_twice",
    "jittered_copies",
    "one_id_twice",
    "code_far_below",
    "shouted_category",
    "plot_in_the_test",
    "blank_target",
)


def awkward() -> pd.DataFrame:
    trial = Trial.start(replace(thirty_columns(MILLION), measures=10, gaps=0.08, whole=0.4, coordinates=True))
    for name in MANY_FAULTS:
        FAULTS[name].plant(trial)
    return trial.table


def wide() -> pd.DataFrame:
    trial = Trial.start(Shape(rows=5_000, measures=1_996, categories=0))
    FAULTS["mix_of_four"].plant(trial)
    return trial.table


#: By name: a description, the table, and the command's options.
WORK: dict[str, tuple[str, Callable[[], pd.DataFrame], Sequence[str]]] = {
    "small": ("500 rows × 30 columns", lambda: clean_table(thirty_columns(500)), ()),
    "million": ("1M rows × 30 columns", lambda: clean_table(thirty_columns(MILLION)), ()),
    "awkward": (
        "1M rows × 30 columns, with coordinates and a buffer, gaps, integers and many faults",
        awkward,
        ("--lon", "lon", "--lat", "lat", "--buffer", "200"),
    ),
    "wide": ("5,000 rows × 2,000 predictors, four of which make the target", wide, ()),
    "ten-million": ("10M rows × 30 columns", lambda: clean_table(thirty_columns(10 * MILLION)), ()),
}


def measure(name: str, repeats: int) -> list[Timing]:
    _, make, options = WORK[name]
    with tempfile.TemporaryDirectory() as folder:
        path = write_csv(make(), Path(folder, "table.csv"))
        audit = foldlock("audit", path, "--format", "json", *options)
        return compare([bare_read(path), audit], repeats=repeats, statuses=(0, 1))


def line(name: str, bare: Timing, audit: Timing) -> list[object]:
    report = json.loads(audit.output)
    if report["crashed"]:
        raise click.ClickException(f"Checks crashed on {name}: {', '.join(report['crashed'])}.")
    figures = f"{bare.seconds:.2f}", f"{audit.seconds:.2f}", f"{audit.seconds / bare.seconds:.1f}×"
    return [WORK[name][0], *figures, f"{audit.mebibytes:,.0f}", len(report["findings"])]


@click.command(help=__doc__)
@click.option("--only", "names", type=click.Choice(list(WORK)), multiple=True, default=list(WORK))
@click.option("--repeats", default=3, show_default=True)
def main(names: tuple[str, ...], repeats: int) -> None:
    timings = {name: measure(name, repeats) for name in names}
    header = ["Table", "Bare read, s", "Audit, s", "Ratio", "Audit's peak MiB", "Findings"]
    click.echo(markdown(header, [line(name, *pair) for name, pair in timings.items()]))
    if {"million", "ten-million"} <= timings.keys():
        one, ten = timings["million"][1], timings["ten-million"][1]
        time, memory = ten.seconds / one.seconds, ten.mebibytes / one.mebibytes
        click.echo(f"\n10M rows take {time:.1f}× the time and {memory:.1f}× the memory of 1M.")


if __name__ == "__main__":
    main()
