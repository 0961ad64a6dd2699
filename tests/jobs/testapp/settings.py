"""For the child processes of a worker under test."""

from foldlock.settings import *  # noqa: F403
from foldlock.settings import INSTALLED_APPS

INSTALLED_APPS = [*INSTALLED_APPS, "tests.jobs.testapp"]
