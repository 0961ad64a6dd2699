"""Where records, files, messages, email and logs go."""

from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import psutil
from environ import Env

from foldlock.operations.home import data_folder
from foldlock.settings import variables
from registry.core.reading.settings import Limits


def _database_at(url: str) -> dict[str, Any]:
    if urlsplit(url).scheme not in ("postgres", "postgresql", "sqlite"):
        raise ValueError
    return Env.db_url_config(url)


DATA_DIR = data_folder()
REDIS_URL = variables.address("REDIS_URL", ["redis", "rediss"])

_sqlite: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "foldlock.sqlite3"}
_database = variables.parsed("DATABASE_URL", _sqlite, _database_at, "like postgres://user:password@host/name")

if _database["ENGINE"] == _sqlite["ENGINE"]:
    _options = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        # Without recursive triggers, REPLACE deletes a row unseen by the append-only guards.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA recursive_triggers=ON",
    }
else:
    _options = {"connect_timeout": 5}

if _password := variables.parsed("DATABASE_PASSWORD_FILE", "", lambda path: Path(path).read_text(), "a readable file"):
    _database["PASSWORD"] = _password.strip()

DATABASES = {
    "default": {
        **_database,
        "OPTIONS": _options | _database.get("OPTIONS", {}),
        "CONN_MAX_AGE": 600,
        "CONN_HEALTH_CHECKS": True,
    }
}

_redis_timeouts = {"socket_connect_timeout": 2, "socket_timeout": 5}

if REDIS_URL:
    _redis = {"BACKEND": "django.core.cache.backends.redis.RedisCache", "LOCATION": REDIS_URL}
    _counters = {**_redis, "KEY_PREFIX": "foldlock", "OPTIONS": _redis_timeouts}
else:
    _counters = {"BACKEND": "foldlock.operations.counters.FirstProcessCache"}

CACHES = {
    # allauth counts sign-ins in the default cache, which every process must therefore share.
    "default": _counters,
    # What can be worked out again stays in each process, so that no page or job depends on Redis.
    "results": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 10_000}},
}

CELERY_BROKER_URL = REDIS_URL or "memory://localhost/"
# A message that cannot be sent at once is given up: workers also look for waiting jobs by themselves.
CELERY_BROKER_TRANSPORT_OPTIONS = {**_redis_timeouts, "max_retries": 0} if REDIS_URL else {"polling_interval": 0.05}
CELERY_TASK_PUBLISH_RETRY = False
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 0

# Without Redis there is no other worker to leave a queue to.
_fewest_slots = 0 if REDIS_URL else 1
#: How many jobs of each queue one worker runs at once.
JOB_SLOTS = {
    "audits": variables.whole("FOLDLOCK_AUDIT_SLOTS", 1, least=_fewest_slots),
    "fits": variables.whole("FOLDLOCK_FIT_SLOTS", 2, least=_fewest_slots),
    "releases": variables.whole("FOLDLOCK_RELEASE_SLOTS", 1, least=_fewest_slots),
}
JOB_LEASE_SECONDS = variables.positive("FOLDLOCK_JOB_LEASE_SECONDS", 30)
JOB_MEMORY_MIB = variables.whole("FOLDLOCK_JOB_MEMORY_MIB", psutil.virtual_memory().total * 3 // 4 // 2**20)
JOB_TIME_FACTOR = variables.positive("FOLDLOCK_JOB_TIME_FACTOR", 1)

if _bucket := variables.text("FOLDLOCK_S3_BUCKET"):
    from botocore.config import Config

    _s3 = {
        "bucket_name": _bucket,
        # Left at its default, this keeps the whole of every opened file in memory.
        "max_memory_size": 8 * 2**20,
        # By default a store that is away holds a request for five tries of a minute each.
        "client_config": Config(connect_timeout=5, retries={"mode": "standard"}),
    }
    _files = {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": _s3}
else:
    _files = {
        "BACKEND": "django.core.files.storage.FileSystemStorage",
        "OPTIONS": {"location": DATA_DIR / "files"},
    }

STORAGES = {"default": _files, "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"}}

WEB_PROCESSES = variables.whole("FOLDLOCK_WEB_PROCESSES", 3 if REDIS_URL else 2)
WEB_THREADS = variables.whole("FOLDLOCK_WEB_THREADS", 8)
# By default a file that the reader would refuse is turned away at the door. The rest of its form needs a little room.
MAX_UPLOAD_BYTES = variables.whole("FOLDLOCK_MAX_UPLOAD_MIB", Limits().max_bytes // 2**20 + 1) * 2**20
FILE_UPLOAD_HANDLERS = ["foldlock.operations.uploads.StreamToDisk"]
FILE_UPLOAD_TEMP_DIR = DATA_DIR / "scratch"
FILE_UPLOAD_TEMP_DIR.mkdir(mode=0o700, exist_ok=True)

_smtp = urlsplit(variables.address("EMAIL_URL", ["smtp", "smtp+tls", "smtp+ssl"]))
EMAIL_ENABLED = bool(_smtp.hostname)
MAILERS = {
    "default": {
        "OPTIONS": {
            "host": _smtp.hostname,
            "port": _smtp.port,
            "username": unquote(_smtp.username or ""),
            "password": unquote(_smtp.password or ""),
            "use_tls": _smtp.scheme == "smtp+tls",
            "use_ssl": _smtp.scheme == "smtp+ssl",
            "timeout": 10,
        }
    }
}
DEFAULT_FROM_EMAIL = variables.text("FOLDLOCK_EMAIL_FROM", "Foldlock <foldlock@localhost>")

_level = variables.choice("FOLDLOCK_LOG_LEVEL", "warning", ["debug", "info", "warning", "error"]).upper()
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "filters": {"discreet": {"()": "foldlock.operations.logs.Discreet"}},
    "formatters": {"json": {"()": "foldlock.operations.logs.JsonLines"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json", "filters": ["discreet"]}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "django.request": {"filters": ["discreet"]},
        "foldlock": {"level": _level},
        "registry.jobs": {"level": _level, "filters": ["discreet"]},
        "waitress.queue": {"level": "ERROR"},
    },
}
