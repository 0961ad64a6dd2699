"""A team around one experiment. Everything here reaches its state through the real actions."""

import csv
import io
from dataclasses import dataclass

import numpy as np
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse
from rest_framework.test import APIClient

from registry.experiments import accounts, actions, members, tokens
from registry.experiments.models import Experiment, User
from registry.jobs.running import run_queued
from registry.reviews import actions as reviews
from registry.tables import sources, versions

PASSWORD = "a long test password"
ROLES = ("owner", "analyst", "reviewer", "viewer")
PREDICTORS = ["ndvi", "slope", "soil"]


def person(name):
    existing = User.objects.filter(username=name).first()
    return existing or accounts.create_user(username=name, password=PASSWORD, email=f"{name}@example.org")


def plots(rows=120, seed=0, binary=False):
    """A clean table: groups of three rows, each whole in one of three folds or in the test."""
    rng = np.random.default_rng(seed)
    order = rng.permutation(rows)
    table = []
    for row in range(rows):
        group, ndvi, slope = order[row] // 3, rng.uniform(0.2, 0.9), rng.uniform(0, 30)
        height = 20 + 30 * ndvi - 0.2 * slope + rng.normal(0, 5)
        table.append(
            {
                "observation_id": f"R{seed}-{row:04d}",
                "site": f"S{group % 5}",
                "group": f"G{seed}-{group}",
                "date": str(np.datetime64("2024-01-01") + np.timedelta64(rng.integers(0, 300), "D")),
                "partition": "development" if group % 4 else "test",
                "fold": group % 4 or "",
                "ndvi": round(ndvi, 4),
                "slope": round(slope, 2),
                "soil": str(rng.choice(["clay", "peat", "sand"])),
                "target": int(height > 33) if binary else round(height, 3),
            }
        )
    return table


def as_file(table, name="plots.csv"):
    """An upload, from bytes, text or a list of dicts."""
    if isinstance(table, list):
        writer = csv.DictWriter(text := io.StringIO(), list(table[0]))
        writer.writeheader()
        writer.writerows(table)
        table = text.getvalue()
    return SimpleUploadedFile(name, table.encode() if isinstance(table, str) else table)


def work():
    """Run the waiting jobs to their end."""
    return run_queued(reraise=True)


@dataclass
class Team:
    experiment: Experiment
    owner: User
    analyst: User
    reviewer: User
    viewer: User
    outsider: User

    @classmethod
    def gather(cls, claim="new-group", title="Meadow heights"):
        people = {name: person(name) for name in (*ROLES, "outsider")}
        experiment = actions.create_experiment(actor=people["owner"], title=title, claim=claim)
        for role in ROLES[1:]:
            members.add_member(actor=people["owner"], experiment=experiment, username=role, role=role)
        return cls(experiment, **people)

    def by(self, who="analyst"):
        """The first two arguments of most actions: `save_task_card(**team.by("owner"), ...)`."""
        return {"actor": getattr(self, who), "experiment": self.experiment}

    def url(self, name, *args):
        return reverse(name, args=[self.experiment.id, *args])

    def pages(self, who="analyst"):
        client = Client()
        client.force_login(getattr(self, who))
        return client

    def api(self, who="analyst"):
        client = APIClient()
        client.default_format = "json"
        client.credentials(HTTP_AUTHORIZATION=f"Bearer {tokens.issue_token(user=getattr(self, who), name='test')[1]}")
        return client

    def describe(self, **contract):
        card = {"decision": "Which meadows to mow", "row": "One plot visit", "prediction_time": "Before the visit"}
        actions.save_task_card(**self.by(), based_on=self.experiment.task_card().number, changes=card)
        contract = {"name": "height", "definition": "Mean of five readings", "type": "regression"} | contract
        actions.save_contract(**self.by(), based_on=self.experiment.contract().number, changes=contract)
        work()

    def upload(self, table=None, who="analyst", purpose="table", settings=None, **wanted):
        """Upload a table and wait for its audit. `wanted` may hold `roles`, `derivation` or `join`."""
        file = as_file(plots() if table is None else table)
        source = sources.upload(**self.by(who), file=file, purpose=purpose, settings=settings or {}, wanted=wanted)
        work()
        source.refresh_from_db()
        return source

    def approve(self, proposal, who="reviewer", **more):
        review = reviews.review(
            actor=getattr(self, who), proposal=proposal, outcome="approved", checksum=proposal.checksum, **more
        )
        work()
        return review

    @property
    def version(self):
        return versions.latest_version(self.experiment)
