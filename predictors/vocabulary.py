"""The fixed words of a predictor register."""

from enum import StrEnum

#: The columns with which `predictor_hypotheses.csv` begins.
HYPOTHESIS_FIELDS = (
    "predictor",
    "source",
    "unit",
    "spatial_support",
    "temporal_support",
    "scientific_rationale",
    "expected_relationship",
    "known_limitation",
    "available_at_prediction_time",
    "operational_derivation",
    "role",
    "eligibility_status",
    "decision_reason",
)
AVAILABLE = "available_at_prediction_time"
TIMING_FIELDS = ("earliest_availability", "later_overwritten", "lag_of_target", "timestamp_column", "largest_gap")
PROVENANCE_FIELDS = ("asset", "asset_version", "transformation", "parameters", "matching_rule", "quality_mask")

GATES = {
    "identity": "Has it a stable name and version?",
    "meaning": "Is it clear what a value stands for?",
    "support": "Does it describe the same place and time as the target?",
    "provenance": "Can each value be traced to its source?",
    "availability": "Will it be known when the prediction is made?",
    "consistency": "Is it computed in the same way for training and in use?",
    "leakage": "Is it free of anything that came from the target?",
    "quality": "Are its missing and invalid values understood?",
    "domain": "Is it known where its link to the target may change?",
}
#: The field that holds each gate's outcome. Availability is one of the thirteen, so it is asked only once.
GATE_FIELDS = {gate: f"{gate}_gate" for gate in GATES if gate != "availability"}
EVIDENCE_FIELDS = {gate: f"{gate}_evidence" for gate in GATES}

FURTHER_FIELDS = (
    *("column", "family", "minimum", "maximum"),
    *TIMING_FIELDS,
    *PROVENANCE_FIELDS,
    *GATE_FIELDS.values(),
    *EVIDENCE_FIELDS.values(),
)
#: Marks an exported column that holds what an import had no field for.
EXTRA_PREFIX = "extra: "

MOST_PREDICTORS = 5000


class Role(StrEnum):
    DIRECT = "direct measurement"
    PROXY = "proxy"
    NUISANCE = "nuisance"
    IDENTIFIER = "identifier"
    DIAGNOSTIC = "diagnostic"
    LEAKAGE = "suspected leakage"


class Status(StrEnum):
    PROPOSED = "proposed"
    ELIGIBLE = "eligible"
    CONDITIONAL = "eligible with conditions"
    DIAGNOSTIC = "diagnostic only"
    BLOCKED = "blocked"
    REJECTED = "rejected"


ELIGIBLE_STATUSES = (Status.ELIGIBLE.value, Status.CONDITIONAL.value)


class Outcome(StrEnum):
    NOT_ASSESSED = "not assessed"
    PASS = "pass"
    FAIL = "fail"
    NOT_APPLICABLE = "not applicable"
