"""A frozen plan as people read it: in sections, and as Markdown."""

from collections.abc import Iterator
from itertools import pairwise

from predictors.markdown import escaped
from registry.plans.models import PlanVersion
from registry.plans.sections import Answer, Section, differences, sections_of

AMENDMENT_QUESTIONS = {
    "why": "Why it is needed",
    "evidence_known": "Evidence known beforehand",
    "independence": "Consequence for independence",
}


def sections(plan: PlanVersion, anonymous: bool = False) -> list[Section]:
    earlier = plan.experiment.plans.filter(number__lt=plan.number).defer("markdown", "anonymous_markdown")
    log = amendment_log([*earlier.select_related("review__reviewer"), plan], anonymous)
    return sections_of(plan.content["parts"], log)


def amendment_log(plans: list[PlanVersion], anonymous: bool) -> list[Answer]:
    return [_log_entry(before, after, anonymous) for before, after in pairwise(plans)]


def approval(plan: PlanVersion, anonymous: bool = False) -> str:
    """When and by whom it was frozen, and at which stage."""
    if anonymous:
        by = "self-review" if plan.review.is_self_review else "a second person"
    else:
        by = f"{plan.review.reviewer} (self-review)" if plan.review.is_self_review else str(plan.review.reviewer)
    return f"Frozen on {plan.created_at:%d %b %Y} (UTC), {plan.get_stage_display()}. Approved by {by}."


def consequence(plan: PlanVersion) -> str:
    if plan.spent:
        return f"It spent the final test of round {', '.join(map(str, plan.spent))}."
    return "It changed prose only, and was marked editorial." if plan.editorial else ""


def as_markdown(plan: PlanVersion, anonymous: bool = False) -> str:
    return plan.anonymous_markdown if anonymous else plan.markdown


def write_markdown(plan: PlanVersion, *, anonymous: bool) -> str:
    return "\n\n".join(_blocks(plan, anonymous)) + "\n\n"


def _blocks(plan: PlanVersion, anonymous: bool) -> Iterator[str]:
    yield f"# Model experiment plan, version {plan.number}"
    yield f"{escaped(approval(plan, anonymous))} SHA-256: `{plan.checksum}`"
    yield f"> {plan.content['declaration']}"
    for section in sections(plan, anonymous):
        yield f"## {section.number}. {section.title}"
        yield "\n".join(f"- **{escaped(label)}**: {escaped(text) or 'not stated'}" for label, text in section.answers)


def _log_entry(before: PlanVersion, after: PlanVersion, anonymous: bool) -> Answer:
    changes = differences(before.content["parts"], after.content["parts"])
    lines = [
        f"{approval(after, anonymous)} {consequence(after)}".strip(),
        *(f"{label}: {after.content['amendment'][name]}" for name, label in AMENDMENT_QUESTIONS.items()),
        *(f"Changed: {change.label}, from “{change.before}” to “{change.after}”" for change in changes),
    ]
    return Answer(f"Version {after.number}", "\n".join(lines))
