"""Whether each row and cell is what the design says it is."""

from audit.checks.structure import cells, exclusions, identity, placement, sentinels, spelling  # noqa: F401
