from django.core.management.commands import flush
from django.db import connection

from registry.ledger import guards


class Command(flush.Command):
    """Empties the test database, with the append-only guards lifted while it does."""

    def handle(self, **options):
        with connection.cursor() as cursor:
            for trigger in guards.triggers():
                table = f'ON "{trigger["table"]}"' if connection.vendor == "postgresql" else ""
                cursor.execute(f'DROP TRIGGER IF EXISTS "{trigger["name"]}" {table}')
        super().handle(**options)
        guards.install()
