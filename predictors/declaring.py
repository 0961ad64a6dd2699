"""What a register declares about a table's columns, in the terms that the audit's checks take."""

from collections.abc import Mapping, Sequence
from typing import Any

from predictors.eligibility import Columns, Content, verdicts


def declarations(entries: Sequence[Content], columns: Columns) -> dict[str, Any]:
    """`register` holds the fields of the checks' `Registered`, by column; `lags` lists label columns."""
    by_column = {columns.of(entry): entry for entry in entries}
    barred = verdicts(entries, columns)
    return {
        "register": {column: _registered(entry, columns, barred) for column, entry in by_column.items()},
        "ranges": {
            column: [entry["minimum"], entry["maximum"]]
            for column, entry in by_column.items()
            # The target's range belongs to its contract.
            if (entry["minimum"], entry["maximum"]) != (None, None) and not columns.is_outcome(column)
        },
        "lags": [column for column, entry in by_column.items() if entry["lag_of_target"]],
    }


def _registered(entry: Content, columns: Columns, barred: Mapping[str, str]) -> dict[str, Any]:
    return {
        "eligible": not barred[entry["predictor"]],
        "status": entry["eligibility_status"],
        "timestamp_column": columns.find(entry["timestamp_column"]) or entry["timestamp_column"] or None,
        "largest_gap": entry["largest_gap"],
    }
