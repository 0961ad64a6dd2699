"""Foldlock as a service, on loopback: `python -m benchmarks.operations --help`."""

import os
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import click
import httpx
import psutil

from benchmarks import operations_crowd
from benchmarks.servers import PostgreSQL, Redis, wait_for
from benchmarks.site import Site, Worker, body, finish, new_experiment, upload
from benchmarks.tables import clean_table, thirty_columns, write_csv
from benchmarks.timing import markdown

LISTS = ("/", "/inbox/", "/api/v1/experiments/", "/api/v1/inbox/")
#: Lists nothing, so its ratio shows how far two servers differ by chance.
CONTROL = "/api/v1/account/"

#: Experiments with a proposal waiting in each. The first hundred are the reader's.
FILL = """
from django.db import transaction
from registry.experiments import actions, members
from registry.experiments.models import Experiment, User
from registry.reviews.actions import submit
from registry.tables.decisions import KIND
with transaction.atomic():
    for number in range(Experiment.objects.count(), {count}):
        owner, _ = User.objects.get_or_create(username=f"owner{{number // 20}}")
        experiment = actions.create_experiment(actor=owner, title=f"Synthetic {{number}}", claim="new-row")
        if number < 100:
            members.add_member(actor=owner, experiment=experiment, username="reader", role="reviewer")
        submit(actor=owner, experiment=experiment, kind=KIND, title="Exclude a row", content={{}})
"""


@click.group()
def main() -> None:
    """Each command prints a Markdown table."""


@contextmanager
def shared_site() -> Iterator[Site]:
    with (
        PostgreSQL() as postgresql,
        Redis() as redis,
        Site(DATABASE_URL=postgresql.new_database(), REDIS_URL=redis.url) as site,
    ):
        yield site


def table_file(site: Site, rows: int) -> Path:
    return write_csv(clean_table(thirty_columns(rows)), site.folder / f"{rows}.csv")


@main.command()
@click.option("--users", default=50)
@click.option("--rows", default=1_000_000)
@click.option("--seconds", default=60)
def crowd(users: int, rows: int, seconds: int) -> None:
    """People read, edit and approve while large tables are audited one after another."""
    with Site() as site:
        embedded = operations_crowd.measure(site, users, table_file(site, rows), table_file(site, 200), seconds)
    with shared_site() as site, Worker(site):
        shared = operations_crowd.measure(site, users, table_file(site, rows), table_file(site, 200), seconds)
    figures = [("Embedded", *row) for row in embedded] + [("Shared", *row) for row in shared]
    click.echo(markdown(["Set-up", *operations_crowd.HEADER], figures))


@main.command()
@click.option("--audits", default=40)
@click.option("--rows", default=100_000)
def workers(audits: int, rows: int) -> None:
    """Two workers against one, each held to a core of its own. Linux only."""
    one, two = (_audits_per_minute(count, audits, rows) for count in (1, 2))
    figures = [(1, f"{one:.1f}", "1.00×"), (2, f"{two:.1f}", f"{two / one:.2f}×")]
    click.echo(markdown(["Workers", "Audits a minute", "Ratio"], figures))


def _audits_per_minute(count: int, audits: int, rows: int) -> float:
    """The workers are warmed up, then held still until every audit is queued."""
    with shared_site() as site, ExitStack() as stack:
        api, table = site.api("owner"), table_file(site, rows)
        started = [stack.enter_context(Worker(site, core=core)) for core in sorted(os.sched_getaffinity(0))[:count]]
        for accepted in [upload(api, new_experiment(api), table) for _ in range(2 * count)]:
            finish(api, accepted)
        for worker in started:
            worker.process.suspend()
        try:
            queued = [upload(api, new_experiment(api), table) for _ in range(audits)]
        finally:
            began = time.perf_counter()
            for worker in started:
                worker.process.resume()
        # Asking rarely leaves both cores to the workers.
        while body(api.get(body(queued[-2 * count])["job"]))["state"] == "queued":
            time.sleep(1)
        for accepted in reversed(queued[-2 * count :]):
            finish(api, accepted)
        seconds = time.perf_counter() - began
        for accepted in queued:
            finish(api, accepted)
        return audits / seconds * 60


@main.command("upload")
@click.option("--mib", default=2048)
def large_upload(mib: int) -> None:
    """How much the web processes grow while it takes a large file."""
    with Site() as site, ThreadPoolExecutor() as thread:
        api, small = site.api("owner"), table_file(site, 2_000)
        finish(api, upload(api, new_experiment(api), small))
        large = _repeated(small, mib * 2**20)
        processes = _at_rest(site)
        before = peak = _memory(processes)
        sending = thread.submit(upload, api, new_experiment(api), large)
        while not sending.done():
            peak = max(peak, _memory(processes))
            time.sleep(0.01)
        body(sending.result())
        figures = [f"{size / 2**20:,.0f}" for size in (large.stat().st_size, before, peak - before)]
    click.echo(markdown(["Upload, MiB", "Web processes before, MiB", "Growth, MiB"], [figures]))


def _at_rest(site: Site) -> list[psutil.Process]:
    """The web processes, once they have loaded all that they load at the start."""
    wait_for(lambda: all(process.cpu_percent(interval=0.5) < 10 for process in site.web_processes()))
    return site.web_processes()


def _memory(processes: list[psutil.Process]) -> int:
    return sum(process.memory_info().rss for process in processes)


def _repeated(table: Path, size: int) -> Path:
    header, rows = table.read_bytes().split(b"\n", 1)
    with (large := table.with_name("large.csv")).open("wb") as file:
        file.write(header + b"\n")
        while file.tell() < size:
            file.write(rows)
    return large


@main.command()
@click.option("--experiments", default=10_000)
def lists(experiments: int) -> None:
    """One person's lists and inbox, with 100 experiments in the database and with many."""
    figures = []
    for name, start in (("Embedded", Site), ("Shared", shared_site)):
        with start() as few, start() as many:
            readers = [_reader(few, 100), _reader(many, experiments)]
            for path in (*LISTS, CONTROL):
                less, more = _median_milliseconds(readers, path)
                figures.append((name, f"`{path}`", f"{less:.1f}", f"{more:.1f}", f"{more / less:.2f}×"))
    click.echo(markdown(["Set-up", "Page", "100, ms", f"{experiments:,}, ms", "Ratio"], figures))


def _reader(site: Site, experiments: int) -> httpx.Client:
    [browser] = operations_crowd.signed_in(site, ["reader"])
    site.shell(FILL.format(count=experiments))
    # PostgreSQL would gather these statistics itself within a minute.
    if "DATABASE_URL" in site.environment:
        site.shell("from django.db import connection; connection.cursor().execute('ANALYZE')")
    return browser


def _median_milliseconds(readers: list[httpx.Client], path: str) -> list[float]:
    """They take turns, and turns to go first."""
    times: dict[httpx.Client, list[float]] = {reader: [] for reader in readers}
    for reader in (readers + readers[::-1]) * 100:
        times[reader].append(reader.get(path).raise_for_status().elapsed.total_seconds() * 1000)
    return [statistics.median(each) for each in times.values()]


if __name__ == "__main__":
    main()
