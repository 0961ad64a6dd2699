"""A running site with one experiment, driven through its API."""

import hashlib
import signal
import time
from contextlib import closing, suppress

import psutil

from benchmarks.site import Worker, body, ended, finish, new_experiment
from tests.team import as_file, plots

QUICK_LEASE = {"FOLDLOCK_JOB_LEASE_SECONDS": "6", "FOLDLOCK_LOG_LEVEL": "info"}

APPROVED = """
from tests.stages import plans, release
from tests.team import Team, plots
team = Team.gather()
plans.ready(team, plots({rows}))
release.approve_release(team, model="random-forest")
print(team.experiment.id)
"""


def tell(processes, number):
    """A worker may end a child of its own at any moment."""
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def has_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


class Installation:
    def __init__(self, site, running, redis=None):
        self.site, self.running, self.redis = site, running, redis
        self.api = running(closing(site.api("owner")))
        self.experiment = new_experiment(self.api, "new-group")

    def approve_release(self, rows):
        """Move to an experiment with a frozen plan and an approved release. Call it before there is a worker."""
        self.api = self.running(closing(self.site.api("analyst")))
        self.experiment = f"experiments/{self.site.shell(APPROVED.format(rows=rows)).strip()}"

    def add_worker(self):
        return self.running(Worker(self.site))

    def get(self, path):
        return body(self.api.get(f"{self.experiment}/{path}"))

    def post(self, path, **request):
        return self.api.post(f"{self.experiment}/{path}", **request)

    def upload(self, rows=120, seed=0):
        content = as_file(plots(rows, seed)).read()
        self.checksum = hashlib.sha256(content).hexdigest()
        return self.post("datasets/", files={"file": ("plots.csv", content)})

    def finish(self, accepted):
        return finish(self.api, accepted)

    def ended(self, accepted):
        return ended(self.api, accepted, seconds=120)

    def job(self, accepted):
        return body(self.api.get(body(accepted)["job"]))

    def caught_in_the_act(self, accepted, server, name):
        """Freeze the server's job processes part of the way through the named job, and return them."""
        while True:
            children = server.children("registry.jobs.child")
            tell(children, signal.SIGSTOP)
            job = self.job(accepted)
            assert job["state"] in ("queued", "running"), f"The job ended before it could be caught: {job}"
            if (job["name"], job["state"]) == (name, "running") and job["progress"] > 0:
                return children
            tell(children, signal.SIGCONT)
            time.sleep(0.01)

    def recorded(self, kind):
        """How many ledger entries there are of this kind."""
        code = f"from registry.ledger.models import Entry; print(Entry.objects.filter(kind={kind!r}).count())"
        return int(self.site.shell(code))

    def is_sound(self):
        return "Problems: 0" in self.site.run("check")
