from django.apps import AppConfig
from django.core.signals import got_request_exception
from django.db.backends.signals import connection_created


class FoldlockConfig(AppConfig):
    name = "foldlock"

    def ready(self) -> None:
        # Not in `__init__`, so that the client and the commands for local files load without Celery.
        import foldlock.celery

        # So that the history page has words for them.
        import foldlock.operations.events  # noqa: F401
        from foldlock.operations import outages, planner

        got_request_exception.connect(outages.remember)
        connection_created.connect(planner.prefer_indexes)
