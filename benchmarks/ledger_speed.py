"""Pages, appending and `foldlock verify` on a long ledger, and the list with many experiments.

python -m benchmarks.ledger_speed [--entries 100000] [--experiments 10000]
"""

import statistics
import sys
import time
from pathlib import Path

import click
import httpx

from benchmarks import timing
from benchmarks.site import Site, body, finish, new_experiment

REPEATS = 15

_SIGN_IN = """
from django.test import Client
from registry.experiments.models import User
client = Client()
client.force_login(User.objects.get(username="owner"))
print(client.session.session_key)
"""
#: Grows the ledger to a length, then prints the median time of a hundred more appends, each committed alone.
_APPEND = """
import statistics, time
from django.db import transaction
from registry.experiments.models import Experiment, User
from registry.ledger import chain
from registry.seal.access import Caller, record_access
experiment, caller = Experiment.objects.get(id="{id}"), Caller(User.objects.get(), "a token", "127.0.0.1")
def append():
    start = time.perf_counter()
    record_access(experiment, caller, scope="score", outcome="refused", reason="No plan is frozen.")
    return time.perf_counter() - start
with transaction.atomic():
    for _ in range({length} - chain.head(experiment.id).number):
        append()
print(statistics.median(append() for _ in range(100)))
"""
_CROWD = """
from registry.experiments.models import Experiment, Membership, User
made = Experiment.objects.bulk_create(Experiment(title=f"Trial {{number}}") for number in range({count}))
owner = User.objects.get()
Membership.objects.bulk_create(Membership(experiment=each, user=owner, role="owner") for each in made)
"""
_BARE_LOOP = """
import hashlib, json, sys, zipfile, rfc8785
for line in zipfile.ZipFile(sys.argv[1]).open("ledger.jsonl"):
    entry = json.loads(line)
    del entry["hash"]
    entry.pop("private", None)
    hashlib.sha256(rfc8785.dumps(entry)).hexdigest()
"""


@click.command()
@click.option("--entries", default=100_000)
@click.option("--experiments", default=10_000)
def main(entries: int, experiments: int) -> None:
    with Site() as site:
        api = site.api("owner")
        path = new_experiment(api)
        browser = httpx.Client(base_url=site.url, cookies={"sessionid": site.shell(_SIGN_IN).strip()}, trust_env=False)
        browser.timeout = httpx.Timeout(600)
        short = _measure(site, browser, path, 100)
        site.shell(_CROWD.format(count=experiments))
        long = _measure(site, browser, path, entries)
        rows = [(name, f"{short[name] * 1000:.1f}", f"{long[name] * 1000:.1f}") for name in short]
        larger = f"{entries:,} entries, {experiments:,} experiments (ms)"
        click.echo(timing.markdown(["Work", "100 entries, 1 experiment (ms)", larger], rows))
        click.echo(f"\n{_verifying(api, path, site.folder / 'package.zip')}")


def _measure(site: Site, browser: httpx.Client, path: str, length: int) -> dict[str, float]:
    appending = float(site.shell(_APPEND.format(id=path.rpartition("/")[2], length=length)))
    pages = {
        "Home page": f"/{path}/",
        "History, newest": f"/{path}/history/",
        "History, oldest": f"/{path}/history/?before=60",
        "History, a rare topic": f"/{path}/history/?topic=people",
        "History, a common topic": f"/{path}/history/?topic=test",
        "List of experiments": "/",
        "List, searched": "/?q=synthetic",
    }
    first = _seconds(browser, pages["Home page"])
    usual = {name: statistics.median(_seconds(browser, url) for _ in range(REPEATS)) for name, url in pages.items()}
    return {"Appending an entry": appending, "Home page, reading the whole ledger once": first} | usual


def _seconds(browser: httpx.Client, url: str) -> float:
    start = time.perf_counter()
    browser.get(url).raise_for_status()
    return time.perf_counter() - start


def _verifying(api: httpx.Client, path: str, package: Path) -> str:
    finish(api, asked := api.post(f"{path}/evidence/", json={}))
    package.write_bytes(api.get(body(asked)["download"]).raise_for_status().content)
    bare, verify = timing.compare([[sys.executable, "-c", _BARE_LOOP, package], timing.foldlock("verify", package)])
    return timing.ratios({"Parse, canonicalise and hash in a bare loop": bare, "foldlock verify": verify})


if __name__ == "__main__":
    main()
