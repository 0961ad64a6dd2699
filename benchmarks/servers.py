"""Throwaway PostgreSQL, Redis and S3 servers on loopback, for benchmarks and tests.

`python -m benchmarks.servers COMMAND...` runs a command with DATABASE_URL and REDIS_URL pointing at new ones.
"""

import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import psutil
import redis


def free_port() -> int:
    """Below the range that outgoing connections use, so that it stays free while its server restarts."""
    while True:
        port = random.SystemRandom().randrange(20_000, 32_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def wait_for[T](condition: Callable[[], T | None], *, seconds: float = 120, pause: float = 0.05) -> T:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still waiting after {seconds} seconds for {condition}")
        time.sleep(pause)
    return result


class Server:
    """A process with a folder and a port of its own, which runs until the `with` block ends."""

    stop_signal = signal.SIGTERM
    process: psutil.Popen

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="foldlock-server-"))
        weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True)
        self.port = free_port()
        self.options: dict[str, Any] = {}

    def command(self) -> list[str]:
        raise NotImplementedError

    def answers(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def start(self) -> None:
        with (self.folder / "log").open("ab") as log:
            self.process = psutil.Popen(self.command(), cwd=self.folder, stdout=log, stderr=log, **self.options)
        wait_for(lambda: self.process.poll() is not None or self.answers())
        if self.process.poll() is not None:
            raise RuntimeError(f"{self.command()} did not start:\n{self.log()}")

    def stop(self, how: signal.Signals | None = None) -> None:
        if self.process.poll() is None:
            self.process.send_signal(how or self.stop_signal)
            self.process.wait(60)

    def kill(self) -> None:
        self.stop(signal.SIGKILL)

    def children(self, argument: str) -> list[psutil.Process]:
        """Those that were started with this argument."""
        found = []
        for child in self.process.children():
            with suppress(psutil.NoSuchProcess):
                if argument in child.cmdline():
                    found.append(child)
        return found

    def log(self) -> str:
        return (self.folder / "log").read_text()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()


class Redis(Server):
    @property
    def url(self) -> str:
        return f"redis://127.0.0.1:{self.port}/0"

    def command(self) -> list[str]:
        return ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", "", "--appendonly", "no"]

    def client(self) -> redis.Redis:
        return redis.Redis.from_url(self.url)


class PostgreSQL(Server):
    stop_signal = signal.SIGINT

    def __init__(self, password: str = "") -> None:
        super().__init__()
        self.password = password
        if os.geteuid() == 0:
            shutil.chown(self.folder, "postgres")
            self.options = {"user": "postgres"}
        (self.folder / "password").write_text(password or "unused")
        method = "scram-sha-256" if password else "trust"
        initdb = [_postgresql("initdb"), "-D", "data", "-U", "foldlock", "-A", method, "--pwfile", "password"]
        initdb += ["--encoding", "UTF8", "--locale", "C.UTF-8", "--no-sync"]
        subprocess.run(initdb, cwd=self.folder, check=True, stdout=subprocess.DEVNULL, **self.options)

    def command(self) -> list[str]:
        return [_postgresql("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]

    def answers(self) -> bool:
        return not subprocess.call([_postgresql("pg_isready"), "-q", "-h", "127.0.0.1", "-p", str(self.port)])

    def new_database(self) -> str:
        """The URL of an empty database."""
        import psycopg

        server, name = f"postgres://foldlock@127.0.0.1:{self.port}", f"foldlock_{uuid.uuid4().hex[:8]}"
        with psycopg.connect(f"{server}/postgres", password=self.password, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"


class S3(Server):
    """SeaweedFS."""

    stop_signal = signal.SIGKILL

    def __init__(self) -> None:
        super().__init__()
        self.keys = {"AWS_ACCESS_KEY_ID": uuid.uuid4().hex, "AWS_SECRET_ACCESS_KEY": uuid.uuid4().hex}
        self.url = f"http://127.0.0.1:{self.port}"
        self.options = {"env": os.environ | self.keys}

    def command(self) -> list[str]:
        ports = [
            f"-{part}.port{kind}={free_port()}" for part in ("master", "volume", "filer") for kind in ("", ".grpc")
        ]
        ports += [f"-s3.port={self.port}", f"-s3.port.grpc={free_port()}", "-s3.port.iceberg=0"]
        loopback = ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.ip.bind=127.0.0.1", "-master.telemetry=false"]
        return ["weed", "server", "-dir=.", "-s3", "-master.volumeSizeLimitMB=64", "-volume.max=40", *loopback, *ports]

    def client(self) -> Any:
        import boto3

        return boto3.client("s3", "us-east-1", endpoint_url=self.url, **{k.lower(): v for k, v in self.keys.items()})

    def new_bucket(self) -> dict[str, str]:
        """The settings for an empty bucket."""
        name = uuid.uuid4().hex
        self.client().create_bucket(Bucket=name)
        place = {"AWS_ENDPOINT_URL": self.url, "AWS_DEFAULT_REGION": "us-east-1", "AWS_EC2_METADATA_DISABLED": "true"}
        return {"FOLDLOCK_S3_BUCKET": name, **place, **self.keys}


def _postgresql(program: str) -> str:
    """Debian keeps the server's programs off PATH."""
    return str(max(Path("/usr/lib/postgresql").glob(f"*/bin/{program}"), default=program))


if __name__ == "__main__":
    with PostgreSQL() as postgresql, Redis() as broker:
        services = {"DATABASE_URL": postgresql.new_database(), "REDIS_URL": broker.url}
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | services))
