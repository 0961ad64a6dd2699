"""Why a row may be left out of the modelling table."""

USUAL_REASONS = (
    "target_missing",
    "support_mismatch",
    "source_qa_failed",
    "duplicate_record",
    "label_not_available",
    "outside_domain",
)

#: Given by Foldlock itself, to rows that a reservation's buffer or gap leaves on neither side.
BETWEEN_SIDES = "between_sides"
