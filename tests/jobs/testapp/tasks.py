"""Jobs that do one thing each. What they commit shows as ledger entries."""

import errno
import os
import sys
import time
import warnings
from pathlib import Path

from registry.core.errors import InputError
from registry.jobs.registry import job
from registry.ledger import chain

SEALED = "sealed-cell-4711"


class ShowableError(Exception):
    safe_to_show = True


ERRORS = {
    "input": InputError("The file has no rows."),
    "showable": ShowableError("The test is spent."),
    "library": ValueError(f"could not convert string to float: {SEALED!r}"),
    "disk": OSError(errno.ENOSPC, "No space left on device"),
}


@job("test.record", queue="audits", time_limit=60)
def record(run, *, error=None, then=None):
    run.progress(0.5, "Half way")
    with run.finishing({"process": os.getpid()}):
        chain.append(run.experiment_id, "test.recorded")
        if then is not None:
            run.follow_with("test.record", **then)
        if error:
            raise ERRORS[error]


@job("test.wait", queue="fits", time_limit=60)
def wait(run, *, gate):
    run.progress(0.5, str(os.getpid()))
    while not Path(gate).exists():
        time.sleep(0.01)
    record(run)


@job("test.overrun", queue="audits", time_limit=0.5)
def overrun(run):
    time.sleep(60)


@job("test.hoard", queue="audits", time_limit=60)
def hoard(run, *, mib, seconds=0):
    sys.hoard = b"x" * (mib * 2**20)
    time.sleep(seconds)
    record(run)


@job("test.die", queue="audits", time_limit=60)
def die(run, *, unless):
    if not Path(unless).exists():
        os._exit(1)


@job("test.chatter", queue="audits", time_limit=60)
def chatter(run):
    print(SEALED)
    warnings.warn(SEALED, stacklevel=1)
    raise ERRORS["library"]
