"""Child processes as a worker sees them. A thread can be neither killed nor held to a memory limit; these can."""

import subprocess
import sys
import threading
from contextlib import suppress
from subprocess import PIPE

import psutil

from registry.jobs.models import Job

#: A child that is still larger than this after a job is replaced, which gives its memory back.
LARGEST_IDLE_MIB = 700
MOST_IDLE = 2


class Child:
    def __init__(self) -> None:
        # -P keeps a folder called `audit` or `registry` in the working directory from hiding ours.
        command = [sys.executable, "-P", "-m", "registry.jobs.child"]
        # In a process group of its own, Ctrl-C does not reach it: the worker decides what becomes of the job.
        self._process = subprocess.Popen(command, stdin=PIPE, stdout=PIPE, bufsize=0, process_group=0)
        self._answered = threading.Event()
        self.alive = True
        threading.Thread(target=self._listen, daemon=True).start()

    def begin(self, job: Job) -> None:
        assert self._process.stdin
        self._answered.clear()
        with suppress(OSError):
            self._process.stdin.write(f"{job.id} {job.attempt}\n".encode())

    def wait(self, seconds: float) -> bool:
        """Whether the child has answered or died."""
        return self._answered.wait(seconds) or not self.alive

    def memory_mib(self) -> float:
        try:
            return psutil.Process(self._process.pid).memory_info().rss / 2**20
        except psutil.NoSuchProcess:
            return 0

    def kill(self) -> None:
        self.alive = False
        self._process.kill()
        self._process.wait()

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process:
            for _ in self._process.stdout:
                self._answered.set()
            self.alive = False
            self._answered.set()


class Pool:
    """Children that have already imported what jobs need."""

    def __init__(self) -> None:
        self._idle: list[Child] = []
        self._lock = threading.Lock()

    def keep_one_warm(self) -> None:
        with self._lock:
            self._idle = [child for child in self._idle if child.alive] or [Child()]

    def take(self) -> Child:
        with self._lock:
            self._idle = [child for child in self._idle if child.alive]
            return self._idle.pop() if self._idle else Child()

    def give_back(self, child: Child) -> None:
        with self._lock:
            if child.alive and child.memory_mib() < LARGEST_IDLE_MIB and len(self._idle) < MOST_IDLE:
                self._idle.append(child)
            else:
                child.kill()

    def close(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().kill()
