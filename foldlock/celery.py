"""The Celery application."""

from typing import Any

from celery import Celery
from django.conf import settings

from foldlock.operations.relay import in_first_process


class Application(Celery):
    def send_task(self, name: str, **options: Any) -> None:
        """Without Redis the broker is one process's memory, so a message must be sent from beside the worker."""
        if settings.REDIS_URL:
            _send(name, options)
        else:
            in_first_process(_send, name, options)


def _send(name: str, options: dict[str, Any]) -> None:
    Celery.send_task(app, name, **options)


app = Application("foldlock")
app.config_from_object("django.conf:settings", namespace="CELERY")
# The current application is remembered per thread, and requests are served on many.
app.set_default()
