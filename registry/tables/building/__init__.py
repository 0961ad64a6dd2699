"""Making table versions. This package sees whole rows, and gives out only what it stores behind the seal."""

from registry.tables.building.storing import ensure_version, final_rows

__all__ = ["ensure_version", "final_rows"]
