"""How people spell the headers and answers of a register."""

import re
from collections.abc import Mapping, Sequence

from predictors.vocabulary import AVAILABLE, EXTRA_PREFIX, FURTHER_FIELDS, HYPOTHESIS_FIELDS, Outcome, Role, Status

FIELDS = (*HYPOTHESIS_FIELDS, *FURTHER_FIELDS)


def words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def _spelled(meanings: Mapping[str, str]) -> dict[str, str]:
    """From each spelling to its meaning. A meaning is also a spelling of itself."""
    pairs = ((meaning, [meaning, *others.split(",")]) for meaning, others in meanings.items())
    return {words(spelling): str(meaning) for meaning, spellings in pairs for spelling in spellings if spelling}


_OTHER_HEADERS = _spelled(
    {
        "predictor": "predictor name, name, feature, feature name, variable, variable name, covariate, field name",
        "source": "data source, origin",
        "unit": "units, unit or codes",
        "spatial_support": "spatial resolution, spatial scale",
        "temporal_support": "temporal resolution, time window",
        "scientific_rationale": "rationale, hypothesis, justification, why",
        "expected_relationship": "relationship, expected direction, direction, expected effect",
        "known_limitation": "known limitations, limitation, limitations, caveats",
        AVAILABLE: "available, availability, available at prediction, known at prediction time, availability gate",
        "operational_derivation": "derivation, how obtained, computation",
        "role": "predictor role, feature role",
        "eligibility_status": "status, eligibility, review status, decision, eligible",
        "decision_reason": "reason, status reason, suspected issue",
        "column": "table column, column name",
        "family": "predictor family, feature family, feature group",
        "minimum": "min, valid min, lowest valid value",
        "maximum": "max, valid max, highest valid value",
        "largest_gap": "max gap, largest allowed gap",
    }
)
ROLES = _spelled(
    dict.fromkeys(Role, "")
    | {
        Role.DIRECT: "direct, measurement, measured, directly relevant measurement",
        Role.PROXY: "indirect, surrogate, proxy measurement",
        Role.NUISANCE: "nuisance variable",
        Role.IDENTIFIER: "id, key",
        Role.DIAGNOSTIC: "diagnostic only, diagnostics",
    }
)
STATUSES = _spelled(
    {
        Status.PROPOSED: "candidate, pending, review required, under review, new, draft",
        Status.ELIGIBLE: "accepted, approved, include, included, yes, true",
        Status.CONDITIONAL: "conditional, conditionally eligible, eligible with condition, eligible w conditions",
        Status.DIAGNOSTIC: "diagnostic, diagnostics only",
        Status.BLOCKED: "on hold, block",
        Status.REJECTED: "reject, exclude, excluded, dropped, ineligible, not eligible, no, false",
    }
)
OUTCOMES = _spelled(
    {
        Outcome.PASS: "passed, passes, ok, yes, true",
        Outcome.FAIL: "failed, fails, no, false",
        Outcome.NOT_APPLICABLE: "n/a, na",
        Outcome.NOT_ASSESSED: "unassessed, unknown",
    }
)
_ANSWERS = _spelled({"yes": "y, true, t, 1, available, pass", "no": "n, false, f, 0, unavailable, not available, fail"})
ANSWERS = {spelling: meaning == "yes" for spelling, meaning in _ANSWERS.items()}


def suggest_fields(headers: Sequence[str]) -> dict[str, str]:
    """The field that each header stands for, or "". A field's own name wins over its other spellings."""
    found = dict.fromkeys(headers, "")
    for spellings in ({words(field): field for field in FIELDS}, _OTHER_HEADERS):
        for header in headers:
            field = spellings.get(words(header))
            if field and not found[header] and field not in found.values() and not header.startswith(EXTRA_PREFIX):
                found[header] = field
    return found


def suspects_leakage(text: str) -> bool:
    return bool(re.search(r"(?<!\bno )(?<!\bnot )\bleak", words(text)))
