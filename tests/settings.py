"""The real settings, on a data folder that lasts as long as the test process."""

import atexit
import os
import shutil
import tempfile
import uuid

from foldlock.operations.home import create_missing_keys

for name in [name for name in os.environ if name.startswith("FOLDLOCK_")]:
    del os.environ[name]
os.environ["FOLDLOCK_DATA_DIR"] = tempfile.mkdtemp(prefix="foldlock-tests-")
atexit.register(shutil.rmtree, os.environ["FOLDLOCK_DATA_DIR"], ignore_errors=True)
create_missing_keys()

from foldlock.settings import *

INSTALLED_APPS = [*INSTALLED_APPS, "tests.jobs.testapp"]
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Static files are then looked up when asked for, not all listed for each test's client.
WHITENOISE_AUTOREFRESH = True

DATABASES["default"]["CONN_MAX_AGE"] = 0
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, because threads cannot share a database in memory.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"

# Test processes may share one Redis, and must not use up or clear each other's rate limits.
CACHES["default"]["KEY_PREFIX"] = uuid.uuid4().hex
