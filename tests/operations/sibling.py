"""What a test has a second process do. It is imported there before Django is loaded."""

import time

from django.core.cache import cache

from foldlock.celery import app
from foldlock.cli import site


def send_and_count(listener):
    site.load_django()
    app.send_task("from a sibling", queue="relayed")
    try:
        cache.incr("absent")
    except ValueError:
        cache.set("heard", cache.get_or_set("count", 41) + 1)
    time.sleep(60)
