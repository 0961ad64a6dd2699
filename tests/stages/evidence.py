from registry.evidence import packages, sharing
from registry.seal.files import shelf
from tests.team import work


def build_package(team, variant="full"):
    """The path of an up-to-date package."""
    job = packages.request_package(**team.by("owner"), variant=variant)
    work()
    job.refresh_from_db()
    assert job.state == "done", job.error
    return shelf.path(packages.latest(team.experiment, variant).file)


def share(team, anonymous=True):
    """The secret of a new link."""
    return sharing.make_link(**team.by("owner"), name="journal", anonymous=anonymous)[1]
