"""Finding an experiment's pages by following its links, and timing them."""

import html
import re
import statistics
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit

import httpx

from benchmarks.site import Site

_LINK = re.compile(r'(?:href|hx-get)="([/?][^"#]*)')
_ARGUMENT = re.compile(r"[0-9a-f]{8}-[0-9a-f-]{27}|[0-9a-f]{64}|(?<=/)[0-9-]+(?=/)")
#: Files are timed as steps of their own.
_NOT_PAGES = re.compile(r"^/(static|accounts|api)/|/download/|/selections/|/files/|/package|\.csv$|/splits/")
_SIGN_IN = """
from django.test import Client
from registry.experiments.models import User
(client := Client()).force_login(User.objects.get(username={name!r}))
print(client.session.session_key)
"""


@dataclass(frozen=True)
class Answer:
    """Milliseconds on loopback: the first time, when nothing is cached, and the median of the next three."""

    first: float
    later: float


def browser(site: Site, name: str) -> httpx.Client:
    cookies = {"sessionid": site.shell(_SIGN_IN.format(name=name)).strip()}
    return httpx.Client(base_url=site.url, cookies=cookies, timeout=60, trust_env=False)


def time_get(client: httpx.Client, url: str) -> tuple[httpx.Response, Answer]:
    answers = [client.get(url) for _ in range(4)]
    if answers[0].is_server_error:
        raise RuntimeError(f"{url} answered {answers[0].status_code}")
    first, *later = (1000 * answer.elapsed.total_seconds() for answer in answers)
    return answers[0], Answer(first, statistics.median(later))


def crawl(client: httpx.Client, experiment: str) -> dict[str, Answer]:
    """One page of each kind that can be reached from the experiment's home page."""
    timings: dict[str, Answer] = {}
    waiting = [f"/{experiment}/"]
    for url in waiting:
        path = urlsplit(url).path
        kind = _ARGUMENT.sub("…", path.replace(f"/{experiment}", "E"))
        if kind in timings or kind.startswith("/experiments/…") or _NOT_PAGES.search(path):
            continue
        page, timings[kind] = time_get(client, url)
        waiting += [urljoin(url, html.unescape(link)) for link in _LINK.findall(page.text)]
    return timings


def api_reads(api: httpx.Client, experiment: str) -> dict[str, Answer]:
    """Every GET in the OpenAPI description that answers with JSON and needs no more than the experiment's ID."""
    timings = {}
    for path, operations in api.get("schema/").json()["paths"].items():
        url = path.removeprefix("/api/v1/").replace("experiments/{experiment_id}", experiment).replace("{number}", "1")
        if "{" not in url and "application/json" in operations.get("get", {}).get("responses", {}).get("200", {}).get(
            "content", {}
        ):
            timings[f"API {url.replace(experiment, 'E')}"] = time_get(api, url)[1]
    return timings


@contextmanager
def watching(client: httpx.Client, url: str) -> Iterator[list[float]]:
    """The milliseconds that a page takes, asked for twice a second while the block runs."""
    times: list[float] = []
    stop = threading.Event()

    def keep_asking() -> None:
        while not stop.wait(0.5):
            times.append(1000 * client.get(url).raise_for_status().elapsed.total_seconds())

    (thread := threading.Thread(target=keep_asking)).start()
    try:
        yield times
    finally:
        stop.set()
        thread.join()
