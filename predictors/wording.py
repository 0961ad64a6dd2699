"""An entry read back to its author, and advice on a register. Neither ever blocks."""

import re

from predictors.eligibility import Content
from predictors.register import Register
from predictors.vocabulary import Role, Status
from registry.core.claims import Claim

_CAUSAL = re.compile(
    r"\b(caus(?:e[sd]?|ing|al)|driv(?:es?|en by|ers? of)|determines?|leads? to|results? in|responsible for"
    r"|(?:effect|impact|influence)s? (?:of|on)|affects?|triggers?|induces?|proves?)\b",
    re.IGNORECASE,
)
_OPENS_WITH_VERB = re.compile(r"(may|might|can|could|should|is|reflects|tracks|captures|indicates) ", re.IGNORECASE)
_DENIAL = re.compile(r"(\b(not|no|never|without|rather than)|n['\N{RIGHT SINGLE QUOTATION MARK}]t)( \w+){0,2} $")


def sentence(content: Content, target: str) -> str:
    """What it tells, why, where and when, its limit, and how it will be obtained. Blanks are left out."""

    def clause(lead: str, field: str, end: str = "") -> str:
        text = " ".join((content.get(field) or "").split()).rstrip(".")
        return f"{lead}{_continuing(text)}{end}" if text else ""

    # A rationale often leaves out its subject: “may track growth”.
    subject = "it " if _OPENS_WITH_VERB.match(content.get("scientific_rationale") or "") else ""
    return "".join(
        [
            f"We expect {content.get('predictor') or 'this predictor'} to tell us about {target or 'the target'}",
            clause(" (", "expected_relationship", ")"),
            clause(f", on the grounds that {subject}", "scientific_rationale"),
            clause("; in space it stands for ", "spatial_support"),
            clause("; in time it stands for ", "temporal_support"),
            clause("; its known limit is ", "known_limitation"),
            clause("; and in use it comes from ", "operational_derivation"),
            ".",
        ]
    )


def _continuing(text: str) -> str:
    """Drop a capital that only began a sentence; `NDVI` and `Sentinel-2` keep theirs."""
    return text[0].lower() + text[1:] if re.match(r"(A|[A-Z][a-z]+) [a-z]", text) else text


def causal_hint(rationale: str) -> str:
    for found in _CAUSAL.finditer(rationale):
        if not _DENIAL.search(rationale[max(found.start() - 60, 0) : found.start()]):
            return (
                f"“{found[0]}” claims a cause, which a good prediction cannot show. "
                "“Is associated with” or “may tell us about” would be safer."
            )
    return ""


def advice(register: Register) -> list[str]:
    if not (usable := register.usable):
        return []
    found = []
    if not any(entry.eligibility_status == Status.REJECTED for entry in register.entries):
        found.append("Nothing has been rejected. If you considered a predictor and left it out, record it and say why.")
    if len(usable) > 1 and len(families := {entry.family for entry in usable}) == 1 and "" not in families:
        found.append(f"Every eligible predictor is in the family “{families.pop()}”, so they may all fail together.")
    if register.experiment.task_card().claim == Claim.NEW_SITE:
        found += [
            f"“{entry}” seems to name the site. It can say nothing about a new site, which is what you claim."
            for entry in usable
            if _names_site(register, entry.content())
        ]
    return found


def _names_site(register: Register, content: Content) -> bool:
    if register.table and register.columns.of(content) == register.table.roles.site:
        return True
    return content["role"] == Role.IDENTIFIER and "site" in content["predictor"].casefold()
