"""Asking for a release, and what an approval of it sets down."""

from typing import Any

from registry.core.errors import InputError
from registry.core.hashing import checksum
from registry.experiments.acting import acting
from registry.experiments.models import Experiment, User
from registry.experiments.permissions import May
from registry.experiments.refusals import Blocked, Locked
from registry.plans.gate import NextPlan
from registry.plans.models import PlanVersion
from registry.release.models import Approval, Scope
from registry.release.standing import KINDS, WAY_ON, Standing
from registry.release.workflows import is_given, name_workflow
from registry.reviews import actions as reviews
from registry.reviews.models import Proposal, Review
from registry.seal.models import State


def request_release(*, actor: User, experiment: Experiment, reason: str, **wanted: Any) -> Proposal:
    """Ask for the predictors and the one score. `wanted` is as `name_workflow` takes it."""
    with acting(actor, experiment, May.WRITE):
        standing = Standing(experiment)
        if approved := _approved_already(standing, actor, reason, wanted):
            return approved
        plan = _plan_to_ask_under(standing, Scope.SCORE)
        names_none = not any(map(is_given, wanted.values()))
        workflow = (
            standing.opening.approval.workflow if standing.opening and names_none else name_workflow(plan, **wanted)
        )
        _keep_workflow_fixed(standing, workflow)
        title = f"Release the final test to score {workflow['label']}"
        return _put_forward(actor, plan, Scope.SCORE, title, workflow=workflow, reason=reason)


def request_labels(*, actor: User, experiment: Experiment, reason: str) -> Proposal:
    with acting(actor, experiment, May.WRITE):
        plan = _plan_to_ask_under(Standing(experiment), Scope.LABELS)
        title = "Release the final test's labels, which spends it"
        return _put_forward(actor, plan, Scope.LABELS, title, workflow={}, reason=reason)


def record_approval(review: Review) -> Approval:
    """The caller holds the lock."""
    request = review.proposal
    standing, asked = Standing(request.experiment), request.content
    plan = _plan_to_ask_under(standing, asked["scope"])
    if asked["bound_to"] != _binding(plan):
        raise Blocked(
            "The plan was amended after this was requested. Return it, so that its author can send it afresh."
        )
    if asked["scope"] != Scope.LABELS:
        _keep_workflow_fixed(standing, asked["workflow"])
    stated = {name: asked[name] for name in ("scope", "workflow", "reason")}
    return Approval.objects.create(round=standing.round, plan=plan, review=review, requester=request.author, **stated)


def _approved_already(standing: Standing, actor: User, reason: str, wanted: dict[str, Any]) -> Proposal | None:
    """The very same request, as a notebook sends it when it is run again, needs no second review."""
    held = standing.approval_for(actor, Scope.SCORE)
    if not held or held.reason != reason or standing.round.state == State.SPENT:
        return None
    # After later edits, the same words may be meant for another model, and deserve the answer that this would get.
    is_same = held.workflow == name_workflow(held.plan, **wanted) and not NextPlan(standing.experiment).drift
    return held.review.proposal if is_same else None


def _plan_to_ask_under(standing: Standing, scope: str) -> PlanVersion:
    obstacles = standing.obstacles_to_asking(scope)
    if obstacles or standing.plan is None:
        raise Locked("This release cannot be requested.", reasons=[obstacle.text for obstacle in obstacles])
    return standing.plan


def _keep_workflow_fixed(standing: Standing, workflow: dict[str, Any]) -> None:
    if standing.opening and workflow != standing.opening.approval.workflow:
        raise Locked(f"The final test has been opened, and that fixed the workflow: only it can be scored. {WAY_ON}")


def _binding(plan: PlanVersion) -> dict[str, Any]:
    return {
        "round": plan.round.number,
        "plan_version": plan.number,
        "plan": plan.checksum,
        "table": plan.table_version.file,
        "folds": plan.fold_registry.checksum,
    }


def _put_forward(actor: User, plan: PlanVersion, scope: str, title: str, **stated: Any) -> Proposal:
    """A second request from the same person revises their open one."""
    if not stated["reason"].strip():
        raise InputError("Say why, so that the reviewer can judge it.", setting="reason")
    experiment, content = plan.experiment, {"scope": str(scope), "bound_to": _binding(plan), **stated}
    try:
        checksum(content)
    except ValueError, RecursionError:
        raise InputError("The settings and threshold must be plain values, with finite numbers below 2^53.") from None
    if own := experiment.proposals.open().filter(kind=KINDS[scope], author=actor).last():
        return reviews.revise(actor=actor, proposal=own, based_on=own.checksum, title=title, content=content)
    return reviews.submit(actor=actor, experiment=experiment, kind=KINDS[scope], title=title, content=content)
