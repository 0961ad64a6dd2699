from contextlib import ExitStack

import pytest

from benchmarks.servers import PostgreSQL, Redis
from benchmarks.site import Site
from tests.operations.installations import QUICK_LEASE, Installation


@pytest.fixture(scope="session")
def postgresql():
    with PostgreSQL() as server:
        yield server


@pytest.fixture
def running():
    """`running(server)` starts a server, and stops it after the test."""
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def embedded(running):
    return Installation(running(Site(**QUICK_LEASE)), running)


@pytest.fixture
def shared(running, postgresql):
    """PostgreSQL, Redis and a web server. Tests add the workers."""
    redis = running(Redis())
    site = running(Site(DATABASE_URL=postgresql.new_database(), REDIS_URL=redis.url, **QUICK_LEASE))
    return Installation(site, running, redis)
