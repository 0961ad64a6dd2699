"""A real Foldlock on loopback, started as an operator would start it.

    with Site() as site:
        api = site.api("owner")  # an httpx.Client under /api/v1/; site.token("owner") for foldlock.Client
        experiment = new_experiment(api)
        finish(api, upload(api, experiment, path, roles))

Keyword arguments are environment variables. With REDIS_URL, add `with Worker(site):`.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import httpx
import psutil

from benchmarks.servers import Server, wait_for

FOLDLOCK = [sys.executable, "-m", "foldlock"]
NOT_INHERITED = ("FOLDLOCK_", "DJANGO_", "AWS_", "DATABASE_", "REDIS_URL", "EMAIL_URL")


def clean_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not name.startswith(NOT_INHERITED)}


class Site(Server):
    def __init__(self, *arguments: str, **environment: str) -> None:
        super().__init__()
        self.url = f"http://127.0.0.1:{self.port}"
        self.arguments = arguments
        own = {"FOLDLOCK_DATA_DIR": str(self.folder / "data"), "FOLDLOCK_SITE_URL": self.url}
        self.environment = clean_environment() | own | environment
        self.data = Path(self.environment["FOLDLOCK_DATA_DIR"])
        self.options = {"env": self.environment}
        self._tokens: dict[str, str] = {}

    def command(self) -> list[str]:
        return [*FOLDLOCK, "serve", "--port", str(self.port), *self.arguments]

    def start(self) -> None:
        if "REDIS_URL" in self.environment:
            self.run("keys")
        super().start()

    def answers(self) -> bool:
        try:
            return httpx.get(f"{self.url}/healthz", trust_env=False).is_success
        except httpx.TransportError:
            return False

    def web_processes(self) -> list[psutil.Process]:
        return [self.process, *self.children("--multiprocessing-fork")]

    def run(self, *arguments: object, status: int = 0) -> str:
        """Run a `foldlock` command on this installation, and return what it printed."""
        done = subprocess.run([*FOLDLOCK, *map(str, arguments)], env=self.environment, capture_output=True, text=True)
        if done.returncode != status:
            raise RuntimeError(f"{arguments} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stdout + done.stderr * bool(status)

    def shell(self, code: str) -> str:
        """Run Python with this installation's Django set up, and return what it printed."""
        prelude = "from foldlock.cli import site; site.set_up(migrate=False)\n"
        return subprocess.check_output([sys.executable, "-c", prelude + code], env=self.environment, text=True)

    def token(self, username: str) -> str:
        """The account is created on first use."""
        if username not in self._tokens:
            self._tokens[username] = self.run("user", "add", username, "--token").splitlines()[-1]
        return self._tokens[username]

    def api(self, username: str) -> httpx.Client:
        headers = {"Authorization": f"Bearer {self.token(username)}"}
        return httpx.Client(base_url=f"{self.url}/api/v1/", headers=headers, timeout=600, trust_env=False)


class Worker(Server):
    def __init__(self, site: Site, *, core: int | None = None, **environment: str) -> None:
        super().__init__()
        self.pinning = [] if core is None else ["taskset", "--cpu-list", str(core)]
        self.heartbeat = self.folder / "heartbeat"
        self.options = {"env": site.environment | {"FOLDLOCK_HEARTBEAT": str(self.heartbeat)} | environment}

    def command(self) -> list[str]:
        return [*self.pinning, *FOLDLOCK, "worker"]

    def answers(self) -> bool:
        return self.heartbeat.exists()


def body(response: httpx.Response) -> Any:
    if response.is_error:
        raise RuntimeError(f"{response.request.url} answered {response.status_code}: {response.text}")
    return response.json()


def new_experiment(api: httpx.Client, claim: str = "new-row") -> str:
    """The experiment's path in the API."""
    return f"experiments/{body(api.post('experiments/', json={'title': 'Synthetic', 'claim': claim}))['id']}"


def upload(api: httpx.Client, experiment: str, path: Path, roles: dict[str, Any] | None = None) -> httpx.Response:
    with path.open("rb") as file:
        data = {"roles": json.dumps(roles)} if roles else {}
        return api.post(f"{experiment}/datasets/", files={"file": file}, data=data)


def ended(api: httpx.Client, accepted: httpx.Response, seconds: float = 600, pause: float = 0.05) -> dict[str, Any]:
    """The job of a 202 answer, once it is done or has failed."""
    url = body(accepted)["job"]
    return wait_for(
        lambda: job if (job := body(api.get(url)))["state"] in ("done", "failed") else None,
        seconds=seconds,
        pause=pause,
    )


def finish(api: httpx.Client, accepted: httpx.Response) -> dict[str, Any]:
    job = ended(api, accepted)
    if job["state"] == "failed":
        raise RuntimeError(job["error"])
    return job
