"""Foldlock, deepchecks and pandera on one table, in one run.

Each peer is installed once, in an environment of its own under the user's cache folder. They do different work:
pandera applies the structural rules that it is given, and deepchecks runs its integrity and train-test suites.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import click
from platformdirs import user_cache_path

from benchmarks.tables import clean_table, thirty_columns, write_csv
from benchmarks.timing import bare_read, compare, foldlock, ratios, run_once

#: deepchecks predates NumPy 2, and these versions of its dependencies need Python 3.11 or 3.12.
REQUIREMENTS = {
    "deepchecks": [
        "deepchecks==0.19.1",
        "numpy==1.26.*",
        "pandas==2.1.*",
        "scikit-learn==1.5.*",
        "category-encoders<2.7",
        "plotly<6",
        "setuptools<80",
    ],
    "pandera": ["pandera[polars]"],
}
NO_TELEMETRY = {"DISABLE_DEEPCHECKS_ANONYMOUS_TELEMETRY": "True", "DISABLE_LATEST_VERSION_CHECK": "True"}
#: Runs first, so that nothing is sent even by a version that knows those switches by other names.
OFFLINE = """
import sys

def refuse_network(event, arguments):
    if event in ("socket.getaddrinfo", "socket.connect"):
        print("A peer tried to use the network.")
        raise OSError("This benchmark runs offline.")

sys.addaudithook(refuse_network)
"""

SCRIPTS = {
    "deepchecks": """
import sys
import pandas as pd
from deepchecks.tabular import Dataset
from deepchecks.tabular.suites import data_integrity, train_test_validation

table = pd.read_csv(sys.argv[1], parse_dates=["date"])
features = [name for name in table if name[0] in "mk" and name[1:].isdigit()]

def dataset(rows):
    return Dataset(
        rows, label="target", label_type="regression", index_name="observation_id", datetime_name="date",
        features=features, cat_features=[name for name in features if name[0] == "k"],
    )

sides = [dataset(table[table.partition == side]) for side in ("development", "test")]
runs = [
    data_integrity().run(dataset(table), with_display=False),
    train_test_validation().run(*sides, with_display=False),
]
print(sum(len(run.results) - len(run.get_not_ran_checks()) for run in runs), "checks ran")
""",
    "pandera": """
import sys
import pandera.polars as pa
import polars as pl

def rule(expression):
    return pa.Check(lambda data: data.lazyframe.select(expression))

columns = {
    "observation_id": pa.Column(str, unique=True),
    "target": pa.Column(float),
    "date": pa.Column(pl.Date),
    "group": pa.Column(str),
}
rules = [
    rule((pl.col("excluded") == "no") | pl.col("exclusion_reason").is_not_null()),
    rule((pl.col("partition") == "test") == pl.col("fold").is_null()),
    rule(pl.col("fold").n_unique().over("group") == 1),
]
pa.DataFrameSchema(columns, checks=rules).validate(pl.read_csv(sys.argv[1], try_parse_dates=True), lazy=True)
print(len(columns) + len(rules), "rules ran")
""",
}


def environment(name: str, base: str) -> Path:
    """The Python of this peer's environment, made if it is not there."""
    folder = user_cache_path("foldlock-benchmarks") / name
    python, receipt, wanted = folder / "bin" / "python", folder / "requirements.txt", "\n".join(REQUIREMENTS[name])
    if not receipt.exists() or receipt.read_text() != wanted:
        click.echo(f"Installing {name} in {folder}", err=True)
        subprocess.run([base, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *REQUIREMENTS[name]], check=True)
        receipt.write_text(wanted)
    return python


def version(python: Path, name: str) -> str:
    return run_once([python, "-c", f"from importlib.metadata import version; print(version({name!r}))"]).output.strip()


@click.command(help=__doc__)
@click.option("--rows", default=1_000_000, show_default=True)
@click.option("--old-python", default="python3.12", show_default=True, help="For deepchecks: Python 3.11 or 3.12.")
def main(rows: int, old_python: str) -> None:
    pythons = {"pandera": environment("pandera", sys.executable), "deepchecks": environment("deepchecks", old_python)}
    with tempfile.TemporaryDirectory() as folder:
        path = write_csv(clean_table(thirty_columns(rows)), Path(folder, "table.csv"))
        ours = {
            "import pandas, read with pyarrow": bare_read(path),
            "`foldlock audit --only structure`": foldlock("audit", path, "--only", "structure"),
            "`foldlock audit`": foldlock("audit", path),
        }
        timings = dict(zip(ours, compare(list(ours.values())), strict=True))
        for name, python in pythons.items():
            timing = run_once([python, "-c", OFFLINE + SCRIPTS[name], path], environment=NO_TELEMETRY)
            timings[f"{name} {version(python, name)}, {timing.output.splitlines()[-1]}"] = timing
    click.echo(f"{rows:,} rows × 30 columns, whole process\n\n{ratios(timings)}")


if __name__ == "__main__":
    main()
