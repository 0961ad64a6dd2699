"""Wall time and peak memory of whole processes, on Linux and macOS."""

import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]

#: A child inherits its parent's peak memory, so a small process in between starts it and reports on it.
_WATCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[2:])
seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
with open(sys.argv[1], "w") as report:
    print(status, seconds, peak, file=report)
"""


@dataclass(frozen=True)
class Timing:
    seconds: float
    mebibytes: float
    output: str


def foldlock(*arguments: str | Path) -> Command:
    return [sys.executable, "-m", "foldlock", *arguments]


def bare_read(path: Path) -> Command:
    """The yardstick: import pandas, and read the file with pyarrow."""
    return [sys.executable, "-c", "import sys, pandas, pyarrow.csv; pyarrow.csv.read_csv(sys.argv[1])", path]


def run_once(
    command: Command, *, statuses: Sequence[int] = (0,), environment: Mapping[str, str] | None = None
) -> Timing:
    with tempfile.NamedTemporaryFile("r") as report:
        watched = [sys.executable, "-S", "-c", _WATCHER, report.name, *command]
        done = subprocess.run(
            watched, capture_output=True, text=True, check=True, env={**os.environ, **(environment or {})}
        )
        status, seconds, peak = report.read().split()
    if int(status) not in statuses:
        raise RuntimeError(f"{command[0]} ended with status {status}:\n{done.stderr[-2000:]}")
    return Timing(float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10), done.stdout)


def compare(commands: Sequence[Command], *, repeats: int = 3, statuses: Sequence[int] = (0,)) -> list[Timing]:
    """Each command's median time and highest peak. They take turns, so that a busy moment falls on all alike."""
    rounds = [[run_once(command, statuses=statuses) for command in commands] for _ in range(repeats)]
    return [
        Timing(statistics.median(run.seconds for run in runs), max(run.mebibytes for run in runs), runs[-1].output)
        for runs in zip(*rounds, strict=True)
    ]


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows))


def ratios(timings: Mapping[str, Timing]) -> str:
    """A table of each timing against the first."""
    first = next(iter(timings.values()))
    rows = [
        (name, f"{each.seconds:.2f}", f"{each.seconds / first.seconds:.1f}×", f"{each.mebibytes:,.0f}")
        for name, each in timings.items()
    ]
    return markdown(["Work", "Seconds", "Ratio", "Peak MiB"], rows)
