"""The one review mechanism: submit, revise, withdraw, review and comment."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from uuid import UUID

from registry.core.errors import InputError
from registry.core.hashing import checksum as checksum_of
from registry.experiments.acting import Event, acting
from registry.experiments.models import Experiment, User
from registry.experiments.permissions import May, role_of, roles_that
from registry.experiments.refusals import Blocked, Refused, enforce
from registry.experiments.versions import Difference, Stale
from registry.reviews import notices, policies
from registry.reviews.models import Comment, Proposal, ProposalQuerySet, Review, State

SUBMITTED = Event("proposal.submitted", "proposed: {title}")
REVISED = Event("proposal.revised", "revised: {title}")
WITHDRAWN = Event("proposal.withdrawn", "withdrew: {title}")
REVIEWED = Event("proposal.reviewed", "{outcome}: {title}")
COMMENTED = Event("comment.made", "commented: {text}")

LONGEST_TITLE = 300


def submit(
    *,
    actor: User,
    experiment: Experiment,
    kind: str,
    title: str,
    content: Mapping[str, Any],
    details: Mapping[str, Any] | None = None,
    editors: Iterable[User] = (),
    options: Sequence[str] = (),
    may: May = May.WRITE,
) -> Proposal:
    """Put a change up for review. Under self-review this approves it too, with these `options` ticked."""
    with acting(actor, experiment, may):
        twins = experiment.proposals.filter(kind=kind, author=actor, checksum=checksum_of(dict(content)))
        # As after a double click, or a script that was run again.
        if waiting := twins.filter(state=State.PENDING).first():
            return _put_forward(actor, waiting, options)
        proposal = Proposal(experiment=experiment, kind=kind, author=actor)
        _fill(proposal, title, content, details)
        proposal.editors.add(actor, *editors)
        _record(SUBMITTED, actor, proposal)
        return _put_forward(actor, proposal, options)


def revise(
    *,
    actor: User,
    proposal: Proposal,
    based_on: str,
    title: str,
    content: Mapping[str, Any],
    details: Mapping[str, Any] | None = None,
    editors: Iterable[User] = (),
    options: Sequence[str] = (),
) -> Proposal:
    """Replace what is proposed. `based_on` is the checksum that the editor saw."""
    with acting(actor, proposal.experiment, May.WRITE):
        proposal.refresh_from_db(fields=["state", "checksum", "content"])
        enforce(policies.why_not_revise(proposal))
        if based_on != proposal.checksum:
            changed = [key for key, value in content.items() if proposal.content.get(key) != value]
            differences = [
                Difference(key, key.capitalize(), proposal.content.get(key), content[key]) for key in changed
            ]
            raise Stale(latest=proposal.checksum, differences=differences)
        _fill(proposal, title, content, details)
        proposal.editors.add(actor, *editors)
        _record(REVISED, actor, proposal)
        return _put_forward(actor, proposal, options)


def withdraw(*, actor: User, proposal: Proposal) -> Proposal:
    with acting(actor, proposal.experiment, May.UPLOAD):
        proposal.refresh_from_db(fields=["state", "checksum"])
        enforce(policies.why_not_withdraw(actor, proposal))
        supersede(actor=actor, proposal=proposal)
    return proposal


def supersede(*, actor: User | None, proposal: Proposal) -> None:
    """Close a proposal that a later change has made pointless. The caller holds the lock."""
    proposal.state = State.WITHDRAWN
    proposal.save(update_fields=["state"])
    _record(WITHDRAWN, actor, proposal)


def review(
    *, actor: User, proposal: Proposal, outcome: str, checksum: str, comment: str = "", options: Sequence[str] = ()
) -> Review:
    """Approve, return or reject exactly the content that `checksum` names."""
    if outcome != State.APPROVED and not comment.strip():
        raise InputError("Say why, so that the author knows what to do next.", setting="comment")
    with acting(actor, proposal.experiment, May.REVIEW):
        proposal.refresh_from_db(fields=["state", "checksum", "content", "details", "title"])
        enforce(policies.why_not_review(actor, proposal))
        if checksum != proposal.checksum:
            raise Blocked("This was revised after you read it. Read it again before you decide.")
        if outcome == State.RETURNED and not proposal.rules.can_be_withdrawn:
            raise Blocked("There is nothing in this for its author to revise. Approve it or reject it.")
        ticked = [name for name in proposal.rules.options(proposal) if name in options]
        verdict = _write_review(actor, proposal, str(outcome), comment, ticked)
        if outcome == State.APPROVED:
            proposal.rules.apply(verdict)
        elif outcome == State.REJECTED:
            proposal.rules.rejected(verdict)
        notices.tell_author(verdict)
        return verdict


def review_many(
    *, actor: User, among: ProposalQuerySet, checksums: Mapping[UUID, str], outcome: str, comment: str = ""
) -> dict[UUID, str]:
    """Review each in turn, oldest first, and return why any was passed over."""
    passed_over = dict.fromkeys(checksums, "This is no longer in your inbox.")
    for proposal in among.filter(id__in=list(checksums)).select_related("experiment"):
        try:
            if outcome == State.APPROVED and proposal.rules.warning(proposal):
                raise Blocked("This cannot be undone, so it must be approved on its own page.")
            review(actor=actor, proposal=proposal, outcome=outcome, checksum=checksums[proposal.id], comment=comment)
            del passed_over[proposal.id]
        except (Refused, InputError) as refusal:
            passed_over[proposal.id] = f"{proposal.title}: {refusal}"
    return passed_over


def add_comment(*, actor: User, experiment: Experiment, subject: str, text: str) -> Comment:
    with acting(actor, experiment, May.COMMENT):
        COMMENTED.record(experiment, actor, subject=subject, private={"text": text})
        return experiment.comments.create(subject=subject, author=actor, text=text)


def _fill(proposal: Proposal, title: str, content: Mapping[str, Any], details: Mapping[str, Any] | None) -> None:
    proposal.title, proposal.content, proposal.details = title[:LONGEST_TITLE], dict(content), dict(details or {})
    proposal.checksum, proposal.state = checksum_of(proposal.content), State.PENDING
    proposal.save()


def _put_forward(actor: User, proposal: Proposal, options: Sequence[str]) -> Proposal:
    if proposal.experiment.self_review and role_of(actor, proposal.experiment) in roles_that(May.MANAGE):
        review(actor=actor, proposal=proposal, outcome=State.APPROVED, checksum=proposal.checksum, options=options)
    else:
        notices.tell_reviewers(proposal)
    return proposal


def _write_review(actor: User, proposal: Proposal, outcome: str, comment: str, options: list[str]) -> Review:
    own = policies.wrote(actor, proposal)
    entry = _record(REVIEWED, actor, proposal, {"comment": comment}, outcome=outcome, self_review=own, options=options)
    proposal.state = outcome
    proposal.save(update_fields=["state"])
    return proposal.reviews.create(
        reviewer=actor,
        outcome=outcome,
        checksum=proposal.checksum,
        comment=comment,
        options=options,
        is_self_review=own,
        entry=entry,
    )


def _record(
    event: Event, actor: User | None, proposal: Proposal, said: dict[str, str] | None = None, **more: Any
) -> int:
    facts = {"proposal": str(proposal.id), "kind": proposal.kind, "checksum": proposal.checksum, **more}
    return event.record(proposal.experiment, actor, private={"title": proposal.title, **(said or {})}, **facts).number
