"""Simulated people in teams of five, each with a browser session, who pause for a second between actions."""

import itertools
import random
import re
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import httpx
import numpy as np

from benchmarks.site import Site, body, ended, finish, new_experiment, upload

HEADER = ("Meanwhile", "Requests", "Of which writes", "Errors", "Median, ms", "95%, ms", "Large audits")
ROLES = ("owner", "analyst", "analyst", "reviewer", "viewer")
PAGES = ("/", "/inbox/", "/{}/", "/{}/task/", "/{}/table/", "/{}/audit/", "/{}/proposals/", "/{}/history/")

#: Its method, status and seconds.
Answer = tuple[str, int, float]

SIGN_IN = """
from django.test import Client
from registry.experiments.accounts import create_user
for name in {names!r}:
    (client := Client()).force_login(create_user(username=name))
    print(client.session.session_key)
"""


def signed_in(site: Site, names: list[str]) -> list[httpx.Client]:
    csrf = "x" * 32
    options = {"base_url": site.url, "headers": {"X-CSRFToken": csrf}, "timeout": 60, "trust_env": False}
    sessions = site.shell(SIGN_IN.format(names=names)).split()
    return [httpx.Client(cookies={"sessionid": session, "csrftoken": csrf}, **options) for session in sessions]


@dataclass
class Person:
    browser: httpx.Client
    experiment: str
    chance: random.Random
    answers: list[Answer] = field(default_factory=list)

    def request(self, method: str, path: str, **content: object) -> httpx.Response:
        response = self.browser.request(method, path.format(self.experiment), **content)
        self.answers.append((method, response.status_code, response.elapsed.total_seconds()))
        time.sleep(1)
        return response

    def read(self) -> None:
        self.request("GET", self.chance.choice(PAGES))

    def edit_task_card(self) -> None:
        self._edit("/{}/task/", claim="new-row", decision=f"Which of {self.chance.random()} plots to mow")

    def edit_contract(self) -> None:
        self._edit("/{}/target/", name="height", type="regression", definition=f"{self.chance.random()} readings")

    def propose(self) -> None:
        exclusion = {"action": "exclude", "reason": "outside_domain", "evidence": "Outside the survey"}
        self.request("POST", "/api/v1/{}/decisions/", json=exclusion | {"ids": [f"visit-{len(self.answers)}"]})

    def approve(self) -> None:
        if waiting := re.search(r'name="chosen" value="([^"]+)"', self.request("GET", "/inbox/").text):
            self._submit("/inbox/", {"chosen": waiting[1], "outcome": "approved"})

    def _edit(self, path: str, **fields: str) -> None:
        [version] = re.findall(r'name="version" value="(\d+)"', self.request("GET", path).text)
        self._submit(path, {"version": version, **fields})

    def _submit(self, path: str, fields: dict[str, str]) -> None:
        if self.request("POST", path, data=fields).status_code == 200:
            raise RuntimeError(f"The form at {path} was not accepted.")

    def spend(self, seconds: float, task: Callable[[Person], None]) -> list[Answer]:
        end, earlier = time.monotonic() + seconds, len(self.answers)
        time.sleep(self.chance.random())
        while time.monotonic() < end:
            (task if self.chance.random() < 0.25 else Person.read)(self)
        return self.answers[earlier:]


TASKS = (Person.edit_task_card, Person.edit_contract, Person.propose, Person.approve, Person.read)


def measure(site: Site, users: int, large: Path, small: Path, seconds: float) -> list[tuple[object, ...]]:
    """A row for each kind of large work, of which one job is always running and the next is on its way."""
    api, people = site.api("uploader"), _people(site, users, small)
    audited = [new_experiment(api) for _ in range(2)]
    for experiment in audited:
        finish(api, upload(api, experiment, large))
    turns = itertools.cycle(audited)
    work = {
        "Audits": lambda: api.post(f"{next(turns)}/audit/"),
        "Uploads and audits": lambda: upload(api, new_experiment(api), large),
    }
    return [(name, *_beside(start, api, people, seconds)) for name, start in work.items()]


def _beside(
    start: Callable[[], httpx.Response], api: httpx.Client, people: list[Person], seconds: float
) -> tuple[object, ...]:
    accepted, audits = start(), 0
    with ThreadPoolExecutor(len(people)) as threads:
        busy = [threads.submit(person.spend, seconds, TASKS[place % 5]) for place, person in enumerate(people)]
        while not all(future.done() for future in busy):
            following = start()
            # `finish` asks twenty times a second, which is load that no person causes.
            ended(api, accepted, pause=0.5)
            finish(api, accepted)
            accepted, audits = following, audits + 1
    finish(api, accepted)
    answers = [answer for future in busy for answer in future.result()]
    methods, statuses, times = map(np.array, zip(*answers, strict=True))
    median, slow = np.quantile(times, [0.5, 0.95]) * 1000
    return len(times), np.sum(methods == "POST"), np.sum(statuses >= 400), f"{median:.0f}", f"{slow:.0f}", audits


def _people(site: Site, users: int, table: Path) -> list[Person]:
    names = [f"{ROLES[number % 5]}{number}" for number in range(users)]
    api, people = site.api("uploader"), []
    for number, (name, browser) in enumerate(zip(names, signed_in(site, names), strict=True)):
        if number % 5 == 0:
            experiment = new_experiment(api)
            finish(api, upload(api, experiment, table))
            finish(api, api.post(f"{experiment}/final-test/reserve/", json={"strategy": "imported"}))
        body(api.post(f"{experiment}/members/", json={"username": name, "role": ROLES[number % 5]}))
        people.append(Person(browser, experiment, random.Random(number)))
    return people
