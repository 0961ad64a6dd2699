"""`foldlock split`, file to file, against scikit-learn: python -m benchmarks.split_speed"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import pandas as pd

from benchmarks.tables import clean_table, labels, thirty_columns, write_csv
from benchmarks.timing import compare, foldlock, ratios
from registry.core.claims import Task

ROWS_PER_GROUP = 10

#: The same job, with pyarrow reading and writing so that only the splitter differs.
WITH_SCIKIT_LEARN = """
import sys, numpy, pyarrow, pyarrow.csv
from sklearn.model_selection import StratifiedGroupKFold
table = pyarrow.csv.read_csv(sys.argv[1])
target, groups = table["target"].to_numpy(), table["group"].combine_chunks().dictionary_encode().indices.to_numpy()
fold = numpy.zeros(len(table), int)
for number, (_, held) in enumerate(StratifiedGroupKFold(5, shuffle=True, random_state=0).split(target, target, groups)):
    fold[held] = number + 1
listed = table.select(["observation_id", "group", "spatial_block"]).append_column("outer_fold", pyarrow.array(fold))
pyarrow.csv.write_csv(listed, sys.argv[2])
"""


def grouped_points(rows: int) -> pd.DataFrame:
    """Groups differ widely in class rate, and every row has a position of its own, which is the buffer's hard case."""
    random = np.random.default_rng(0)
    table = clean_table(replace(thirty_columns(rows), split=False, task=Task.BINARY))
    group = random.permutation(np.arange(rows) // ROWS_PER_GROUP)
    return table.assign(
        group=labels("plot-", group),
        target=(random.random(rows) < random.beta(0.5, 1.5, group.max() + 1)[group]).astype(int),
        lon=random.uniform(5, 25, rows).round(6),
        lat=random.uniform(45, 60, rows).round(6),
    )


def class_rate_spread(table: pd.DataFrame, registry: Path) -> float:
    rates = table["target"].groupby(pd.read_csv(registry, usecols=["outer_fold"])["outer_fold"]).mean()
    return float(rates.max() - rates.min())


@click.command()
@click.option("--rows", default=1_000_000)
@click.option("--repeats", default=3)
def main(rows: int, repeats: int) -> None:
    table = grouped_points(rows)
    with tempfile.TemporaryDirectory() as folder:
        source, ours, theirs, blocks = (Path(folder, f"{name}.csv") for name in ("table", "ours", "theirs", "blocks"))
        write_csv(table, source)
        spatial = ["--lon", "lon", "--lat", "lat", "--group", "", "--block-size", "100000", "--buffer", "5000"]
        commands = {
            "`split --strategy stratified-group`": foldlock(
                "split", source, "--strategy", "stratified-group", "--out", ours
            ),
            "The same with `StratifiedGroupKFold`": [sys.executable, "-c", WITH_SCIKIT_LEARN, source, theirs],
            "`split --strategy block`, 5 km buffer": foldlock(
                "split", source, "--strategy", "block", *spatial, "--out", blocks
            ),
        }
        print(ratios(dict(zip(commands, compare(list(commands.values()), repeats=repeats), strict=True))))
        print(f"\nClass rates across folds differ by {class_rate_spread(table, ours):.6f}", end="")
        print(f" (scikit-learn: {class_rate_spread(table, theirs):.6f}).")


if __name__ == "__main__":
    main()
