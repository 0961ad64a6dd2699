"""Each feature through each interface, on a small and a large table: python -m benchmarks.everything"""

import statistics
import time
from dataclasses import dataclass, field
from pathlib import Path
from timeit import timeit

import click
import numpy as np

from benchmarks import pages
from benchmarks.client_calls import client_against_api
from benchmarks.path import Walk
from benchmarks.site import Site, finish, new_experiment, upload
from benchmarks.tables import Shape, clean_table, thirty_columns, write_csv
from benchmarks.timing import bare_read, foldlock, markdown, run_once
from foldlock.sample import orchards

SMALL = 2_000
AUDIT = "`foldlock audit`"
SLOWEST_LISTED = 6


@dataclass
class Measured:
    seconds: dict[str, float] = field(default_factory=dict)
    answers: dict[str, pages.Answer] = field(default_factory=dict)
    #: The home page's milliseconds while the steps ran.
    meanwhile: list[float] = field(default_factory=list)


def whole_path(rows: int, seed: int) -> Measured:
    with Site() as site:
        path = write_csv(clean_table(thirty_columns(rows), seed), site.folder / "table.csv")
        measured, walk = Measured(_commands(site, path)), Walk(site)
        browser = pages.browser(site, "owner")
        with pages.watching(browser, f"/{walk.experiment}/") as measured.meanwhile:
            walk.prepare(path, rows)
            walk.freeze()
            walk.model()
            walk.request_release()
            walk.score()
            walk.package(package := site.folder / "evidence.zip")
        measured.seconds |= walk.seconds | {"`foldlock verify`": run_once(foldlock("verify", package)).seconds}
        measured.answers = pages.crawl(browser, walk.experiment) | pages.api_reads(walk.analyst, walk.experiment)
    return measured


def crowded(predictors: int, reviews: int, seed: int) -> dict[str, dict[str, pages.Answer]]:
    """Pages with a long register behind them: ready to freeze; and then scored, with a full inbox."""
    with Site() as site:
        walk, owner = Walk(site), pages.browser(site, "owner")
        table = clean_table(Shape(rows=max(SMALL, reviews), measures=predictors, categories=0), seed)
        walk.prepare(write_csv(table, site.folder / "wide.csv"), len(table))
        before = pages.crawl(owner, walk.experiment)
        walk.freeze()
        walk.request_release()
        walk.score()
        for key in range(1, reviews + 1):
            walk.post("decisions/", action="exclude", keys=[key], reason="outside_domain", evidence="Flood")
        walk.settle()
        inbox = pages.time_get(pages.browser(site, "reviewer"), "/inbox/")[1]
        after = pages.crawl(owner, walk.experiment) | {"/inbox/": inbox}
    return {f"{predictors} predictors": before, f"The same, scored, and {reviews:,} open reviews": after}


def _commands(site: Site, path: Path) -> dict[str, float]:
    """Medians of five turns each, the upload among them, so that a slow moment falls on all alike."""
    api = site.api("timer")
    commands = {
        "Import pandas and read the file": bare_read(path),
        AUDIT: foldlock("audit", path, "--format", "json"),
        "`foldlock split`": foldlock("split", path, "--strategy", "group", "--out", path.with_name("folds.csv")),
    }
    turns = []
    for experiment in [new_experiment(api, claim="new-group") for _ in range(5)]:
        turn = {name: run_once(command).seconds for name, command in commands.items()}
        began = time.perf_counter()
        finish(api, upload(api, experiment, path))
        turns.append(turn | {"Upload to findings": time.perf_counter() - began})
    return {name: statistics.median(turn[name] for turn in turns) for name in turns[0]}


def sample_findings() -> float:
    """Seconds from the sample's upload to its findings, as the first job of a server that has only just started."""
    with Site() as site:
        api, path = site.api("owner"), site.folder / "sample.csv"
        path.write_bytes(orchards.table(seed=0))
        experiment = new_experiment(api, claim="new-group")
        return timeit(lambda: finish(api, upload(api, experiment, path, orchards.ROLES)), number=1)


def _client_table(rows: int, seed: int) -> str:
    with Site() as site:
        path = write_csv(clean_table(thirty_columns(rows), seed), site.folder / "table.csv")
        timed = client_against_api(site, path, rows)
    lines = [(f"`{name}()`", f"{own:.2f}", f"{api:.2f}", f"{own / api:.2f}×") for name, (own, api) in timed.items()]
    return markdown([f"Client call, {rows:,} rows", "Seconds", "Through the bare API", "Ratio"], lines)


def _steps_table(small: Measured, large: Measured, rows: int) -> str:
    def cell(measured: Measured, step: str) -> str:
        return f"{measured.seconds[step]:.2f} s ({measured.seconds[step] / measured.seconds[AUDIT]:.1f}×)"

    lines = [(step, cell(small, step), cell(large, step)) for step in large.seconds]
    return markdown(["Work (against `foldlock audit` of the same file)", f"{SMALL:,} rows", f"{rows:,} rows"], lines)


def _pages_table(settings: dict[str, dict[str, pages.Answer]]) -> str:
    lines = []
    for setting, answers in settings.items():
        slowest = sorted(answers, key=lambda kind: -answers[kind].later)[:SLOWEST_LISTED]
        coldest = sorted(answers, key=lambda kind: -answers[kind].first)[:SLOWEST_LISTED]
        lines.append(
            (
                setting,
                len(answers),
                f"{statistics.median(answer.later for answer in answers.values()):.0f}",
                ", ".join(f"`{kind}` {answers[kind].later:.0f}" for kind in slowest),
                ", ".join(f"`{kind}` {answers[kind].first:.0f}" for kind in coldest),
            )
        )
    return markdown(["Behind the pages", "Kinds of page", "Median, ms", "Slowest, ms", "Slowest first view, ms"], lines)


@click.command()
@click.option("--rows", default=1_000_000, help="Of the large table.")
@click.option("--seed", default=0)
@click.option("--predictors", default=500)
@click.option("--reviews", default=1_000)
def main(rows: int, seed: int, predictors: int, reviews: int) -> None:
    small, large = whole_path(SMALL, seed), whole_path(rows, seed)
    click.echo(_steps_table(small, large, rows) + "\n")
    median, high = np.percentile(large.meanwhile, [50, 95])
    click.echo(f"The home page during the large table's steps: median {median:.0f} ms, 95% within {high:.0f} ms.\n")
    click.echo(f"The sample's first findings come {sample_findings():.2f} s after its upload.\n")
    click.echo(_client_table(rows, seed) + "\n")
    behind = {f"{SMALL:,} rows": small.answers, f"{rows:,} rows": large.answers}
    click.echo(_pages_table(behind | crowded(predictors, reviews, seed)))


if __name__ == "__main__":
    main()
