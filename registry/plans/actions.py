"""Saving a draft, sending it for approval, and freezing what was approved."""

from collections.abc import Mapping
from hashlib import sha256
from typing import Any

from predictors.pinning import pin
from registry.core.errors import InputError
from registry.experiments.acting import Event, acting
from registry.experiments.models import Experiment, User
from registry.experiments.permissions import May
from registry.experiments.refusals import Blocked
from registry.experiments.versions import revise
from registry.ledger.models import Entry
from registry.plans import drafts
from registry.plans.documents import AMENDMENT_QUESTIONS, write_markdown
from registry.plans.frozen import stage_now
from registry.plans.gate import KIND, NextPlan, open_proposal
from registry.plans.models import PlanDraft, PlanVersion
from registry.reviews import actions as reviews
from registry.reviews.models import Proposal, Review
from registry.seal import access, rounds
from registry.seal.models import Round, State

DRAFT_SAVED = Event("plan.drafted", "saved draft {version} of the plan")
FROZEN = Event("plan.frozen", "froze version {version} of the plan")

#: The boxes that a reviewer may tick.
EDITORIAL, SPEND = "editorial", "spend"
VOID = "A part of this plan has changed since it was sent, or its test was opened, so it can no longer be approved."


def save_draft(*, actor: User, experiment: Experiment, based_on: int | None, changes: Mapping[str, Any]) -> PlanDraft:
    with acting(actor, experiment, May.WRITE):
        current = drafts.current_draft(experiment)
        if changes.get("baseline", current.baseline) != current.baseline:
            changes = {"baseline_settings": {}, **changes}
        if draft := revise(current, experiment.plan_drafts.all(), author=actor, based_on=based_on, changes=changes):
            if misfits := drafts.misfits(experiment, draft.content()):
                raise misfits[0]
            DRAFT_SAVED.record(experiment, actor, version=draft.number, checksum=draft.checksum)
        return draft or current


def copy_draft(*, actor: User, source: Experiment, experiment: Experiment) -> None:
    """Start from another experiment's draft, if it saved one. The gate says what does not fit the new table."""
    with acting(actor, experiment, May.WRITE):
        if original := source.plan_drafts.first():
            _save_first(actor, PlanDraft(experiment=experiment, **original.content() | {"opens_on": ""}))


def submit_plan(
    *,
    actor: User,
    experiment: Experiment,
    checksum: str = "",
    editorial: bool = False,
    acknowledge_spending: bool = False,
    **reasons: str,
) -> Proposal:
    """Send the plan, or an amendment with its `reasons`, for approval. `checksum` names what the sender checked."""
    with acting(actor, experiment, May.WRITE):
        seen = NextPlan(experiment)
        _require_ready(seen)
        if checksum and checksum != seen.checksum:
            raise Blocked("The plan changed while you were checking it. Check it again, then send it.")
        amendment = _amendment(seen, reasons, editorial=editorial, acknowledged=acknowledge_spending)
        # A proposal that was accepted as it stood is stored, or it would go on following the task card.
        if not (draft := drafts.current_draft(experiment)).number:
            _save_first(actor, draft)
        plan = NextPlan(experiment)
        sent: dict[str, Any] = {
            "actor": actor,
            "title": f"Amend the plan, making version {plan.number}" if plan.previous else "Freeze the plan",
            "content": plan.content(amendment),
            "editors": _editors(plan),
            "options": [name for name, ticked in ((EDITORIAL, editorial), (SPEND, acknowledge_spending)) if ticked],
        }
        if waiting := open_proposal(experiment):
            return reviews.revise(proposal=waiting, based_on=waiting.checksum, **sent)
        return reviews.submit(experiment=experiment, kind=KIND, **sent)


def freeze(review: Review) -> PlanVersion:
    """Make an approved proposal the plan in force. The caller holds the lock."""
    proposal, editorial = review.proposal, EDITORIAL in review.options
    plan = NextPlan(proposal.experiment)
    if not plan.matches(proposal):
        raise Blocked(f"{VOID} An analyst must check it and send it again.")
    _require_ready(plan)
    spent = [] if editorial else plan.at_stake
    if spent and SPEND not in review.options:
        raise Blocked(
            f"Approving this spends the final test. Confirm it with the option “{SPEND}”.", reasons=[plan.warning]
        )
    frozen = _store(review, editorial=editorial, spent=[round.number for round in spent])
    pin(frozen.experiment, frozen.table_version)
    for round in spent:
        _spend(round, frozen)
    return frozen


def _require_ready(plan: NextPlan) -> None:
    if plan.blockers:
        raise Blocked("The plan cannot be frozen as it stands.", reasons=[blocker.text for blocker in plan.blockers])


def _amendment(plan: NextPlan, reasons: Mapping[str, str], *, editorial: bool, acknowledged: bool) -> dict[str, str]:
    if not plan.previous:
        return {}
    if editorial and not plan.prose_only:
        raise InputError("This changes more than prose, so it cannot be editorial.", setting="editorial")
    for name, question in AMENDMENT_QUESTIONS.items():
        if not reasons.get(name, "").strip():
            raise InputError(f"An amendment must state: {question.lower()} ({name}).", setting=name)
    if plan.at_stake and not (editorial or acknowledged):
        message = "This would spend the final test. To go on, acknowledge that (acknowledge_spending)."
        raise Blocked(message, reasons=[plan.warning])
    return {name: reasons[name].strip() for name in AMENDMENT_QUESTIONS}


def _save_first(actor: User, unsaved: PlanDraft) -> None:
    draft = unsaved.successor(author=actor, changes={})
    draft.save()
    DRAFT_SAVED.record(draft.experiment, actor, version=draft.number, checksum=draft.checksum)


def _editors(plan: NextPlan) -> list[User]:
    frozen = plan.previous.content["parts"]["choices"]["version"] if plan.previous else 0
    return list(User.objects.filter(id__in=plan.experiment.plan_drafts.filter(number__gt=frozen).values("author")))


def _store(review: Review, *, editorial: bool, spent: list[int]) -> PlanVersion:
    experiment, content = review.proposal.experiment, review.proposal.content
    parts = content["parts"]
    plan = PlanVersion(
        experiment=experiment,
        number=content["version"],
        content=content,
        checksum=review.checksum,
        review=review,
        stage=stage_now(experiment).value,
        editorial=editorial,
        spent=spent,
        task_card=experiment.task_cards.get(number=parts["task_card"]["version"]),
        contract=experiment.contracts.get(number=parts["contract"]["version"]),
        table_version=experiment.table_versions.get(number=parts["table"]["version"]),
        fold_registry=experiment.fold_registries.get(number=parts["folds"]["version"]),
        round=experiment.rounds.get(number=parts["final_test"]["round"]),
    )
    plan.markdown, plan.anonymous_markdown = (write_markdown(plan, anonymous=hide) for hide in (False, True))
    plan.entry = _record(plan).number
    plan.save()
    return plan


def _record(plan: PlanVersion) -> Entry:
    return FROZEN.record(
        plan.experiment,
        plan.review.reviewer,
        version=plan.number,
        checksum=plan.checksum,
        amendment=plan.number > 1,
        stage=plan.stage,
        editorial=plan.editorial,
        spends=plan.spent,
        round=plan.round.number,
        folds=plan.fold_registry.number,
        document=sha256(plan.anonymous_markdown.encode()).hexdigest(),
        # Unsalted, this would let a reader of an anonymous package test guesses at the reviewer's name.
        private={"document": sha256(plan.markdown.encode()).hexdigest()},
    )


def _spend(round: Round, plan: PlanVersion) -> None:
    access.record_access(
        plan.experiment,
        access.Caller(plan.review.reviewer, via="approval of an amendment"),
        scope=access.LABELS,
        outcome=access.GRANTED,
        reason="The plan was amended after the test was opened.",
        purpose=plan.content["amendment"]["why"],
        round=round.number,
        plan_version=plan.number,
    )
    rounds.advance(actor=plan.review.reviewer, round=round, to=State.SPENT)
