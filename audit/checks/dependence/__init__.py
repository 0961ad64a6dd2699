"""Whether rows on the two sides of a boundary are as independent as the claim needs."""

from audit.checks.dependence import (  # noqa: F401
    autocorrelation,
    boundaries,
    duplicates,
    groups,
    near_duplicates,
    selection,
    timing,
)
