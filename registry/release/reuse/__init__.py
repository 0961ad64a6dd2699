"""Noticing that the rows of a final test have been seen: in an earlier round, or in another experiment."""

from registry.release.reuse.detecting import DETECTED, detect

__all__ = ["DETECTED", "detect"]
