"""Faults to plant in a clean table, by family of check."""

from benchmarks.faults import contracts, dependence, leakage, structure  # noqa: F401
from benchmarks.faults.planting import FAULTS

__all__ = ["FAULTS"]
