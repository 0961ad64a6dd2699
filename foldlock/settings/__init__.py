"""Settings. What an operator may change comes from the environment, and is listed in docs/operating.md."""

from foldlock.settings.application import *
from foldlock.settings.security import *
from foldlock.settings.services import *
