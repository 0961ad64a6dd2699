from django.apps import AppConfig
from django.db.models.signals import post_migrate


class LedgerConfig(AppConfig):
    name = "registry.ledger"

    def ready(self) -> None:
        from registry.ledger import guards

        # After every migrate, because SQLite drops a table's triggers whenever a migration rebuilds it.
        post_migrate.connect(guards.install, sender=self)
