from django.apps import AppConfig


class FoldlockConfig(AppConfig):
    name = "foldlock"

    def ready(self) -> None:
        # Not in `__init__`, so that the client and the commands for local files load without Celery.
        import foldlock.celery  # noqa: F401
