"""What an operator's commands write in the ledgers."""

from registry.experiments.acting import Event

RESTORED = Event("installation.restored", "restored this installation from a backup made at {backup_made_at}")
