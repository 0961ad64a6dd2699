import pytest

from benchmarks.servers import wait_for
from benchmarks.site import Site
from tests.browser.visitor import Visitor


@pytest.fixture(scope="session")
def demo(chromium):
    """A real `foldlock serve --demo`, with its embedded worker."""
    with Site("--demo") as site:
        wait_for(lambda: "viewer:" in site.log())
        yield site


@pytest.fixture
def sign_in(chromium, demo):
    """`sign_in(role)` gives a visitor. A script error or a server error fails the test."""
    visitors = []

    def as_role(role, kind=Visitor):
        visitors.append(visitor := kind(chromium, demo, role))
        return visitor

    yield as_role
    for visitor in visitors:
        visitor.context.close()
    assert not [complaint for visitor in visitors for complaint in visitor.complaints]
