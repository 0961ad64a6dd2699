"""One fault for a column, whatever mix of problems it has."""

from collections.abc import Mapping, Sequence

import numpy as np

from audit.checks.check import Fault, Faults
from audit.checks.wording import named
from registry.core.phrases import counted


def as_one_fault(columns: Sequence[str], rows_by_problem: Mapping[str, np.ndarray], *, verb: str = "") -> Faults:
    """The message is about the first column. Each problem completes a sentence on it, after the verb if any."""
    found = {problem: rows for problem, rows in rows_by_problem.items() if len(rows)}
    if found:
        opening = f"{named(columns[:1])} {verb}".rstrip()
        problems = ", and ".join(f"{problem} on {counted(len(rows))}" for problem, rows in found.items())
        rows = np.unique(np.concatenate(list(found.values())))
        yield Fault(message=f"{opening} {problems}.", columns=columns, rows=rows)
