"""Where the current round stands, and what is in the way of each release.

Pages, the task list and the release itself all ask here. An obstacle's text is published in the access trail, so it
names no person and no column.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from django.urls import reverse
from django.utils import timezone

from registry.experiments.models import Experiment, User
from registry.experiments.refusals import Forbidden, Locked
from registry.experiments.steps import Blocker, Move
from registry.jobs.models import Job
from registry.ledger.chain import entries
from registry.plans.frozen import latest_plan
from registry.plans.models import PlanVersion
from registry.release.models import Approval, FinalResult, Opening, Scope, Submission
from registry.release.queueing import scoring_jobs
from registry.release.supplied import audit_obstacles
from registry.reviews.models import Proposal
from registry.reviews.models import State as ReviewState
from registry.seal.access import GRANTED, accesses
from registry.seal.columns import Marks
from registry.seal.models import State
from registry.seal.rounds import current_round
from registry.tables.versions import latest_version, supplements

#: The kind of proposal that asks for each scope.
KINDS: dict[str, str] = {Scope.PREDICTORS: "release", Scope.SCORE: "release", Scope.LABELS: "labels"}
#: From a score on fewer rows, their labels can be worked out.
FEWEST_ROWS = 3

WAY_ON = "To judge another model, reserve a new round on rows that nobody has seen, and amend the plan to cover it."
NOT_YOURS = "This release was approved for someone else. It serves only its requester, so send a request of your own."


class Standing:
    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self.round = current_round(experiment)
        self.plan = latest_plan(experiment)
        self.opening: Opening | None = getattr(self.round, "opening", None)
        self.submission: Submission | None = getattr(self.round, "submission", None)
        self.result: FinalResult | None = getattr(self.round, "result", None)

    @property
    def fixed_plan(self) -> PlanVersion | None:
        """The plan that governs the test. After an opening, an amendment that leaves it unspent was only editorial."""
        return self.opening.approval.plan if self.opening else self.plan

    @cached_property
    def rows(self) -> int:
        if self.opening:
            return self.opening.rows
        pinned = self.plan.table_version if self.plan and self.plan.round_id == self.round.id else None
        version = pinned if pinned and not supplements(pinned).exists() else latest_version(self.experiment)
        if version is None or not self.round.id:
            return 0
        return min(version.reconciliation["test"], sum(self.round.placements.values_list("test", flat=True)))

    @cached_property
    def job(self) -> Job | None:
        """The latest attempt to score a submission that has no result yet."""
        return scoring_jobs(self.round).last() if self.submission and self.round.state == State.OPENED else None

    @property
    def waiting_for(self) -> list[str]:
        return (self.job.result or {}).get("waiting_for", []) if self.job else []

    @property
    def workflow(self) -> dict[str, Any] | None:
        """The one that is fixed, or else approved."""
        approvals = [self.opening.approval] if self.opening else self.approvals(Scope.SCORE)
        return (approvals[0].workflow or None) if approvals else None

    def approvals(self, scope: str) -> list[Approval]:
        """Those in force, newest first. Until the test is opened, each approval replaces the one before."""
        given = self._given(scope)
        if self.opening and scope != Scope.LABELS:
            given = [approval for approval in given if approval.id >= self.opening.approval_id]
        else:
            given = [approval for approval in given[:1] if approval.plan == self.plan]
        return [approval for approval in given if not self._lost_in_restore(approval)]

    def approval_for(self, user: User, scope: str) -> Approval | None:
        return next((approval for approval in self.approvals(scope) if approval.requester_id == user.id), None)

    def permit(self, user: User, scope: str) -> Approval:
        """The approval under which this person may have this scope now; or else every reason why not."""
        reasons = [obstacle.text for obstacle in self.obstacles(scope)]
        approval = self.approval_for(user, scope)
        if reasons:
            raise Locked("The final test is locked.", reasons=reasons)
        if approval is None:
            raise Forbidden(NOT_YOURS)
        return approval

    def obstacles(self, scope: str) -> list[Blocker]:
        if self.round.state == State.SPENT:
            may_fetch_again = scope == Scope.LABELS and any(map(self._was_used, self.approvals(scope)))
            return [] if may_fetch_again else [self._spent()]
        found = [*self._unreserved(), *self._unplanned(), *self._unapproved(scope), *self._too_early()]
        if scope != Scope.LABELS:
            found += self._unfit()
        if scope == Scope.PREDICTORS:
            found += self._label_among_predictors()
        return found

    def obstacles_to_asking(self, scope: str) -> list[Blocker]:
        """A promised test can be asked for before it arrives."""
        if self.round.state == State.SPENT:
            return [self._spent()]
        if self.result and scope != Scope.LABELS:
            return [self._blocker(f"This final test has had its one score. {WAY_ON}", "folds:folds")]
        return [*(() if self.round.promised else self._unreserved()), *self._unplanned()]

    def open_request(self, scope: str) -> Proposal | None:
        return self.experiment.proposals.open().filter(kind=KINDS[scope]).last()

    @cached_property
    def _all_approvals(self) -> list[Approval]:
        given = Approval.objects.filter(round=self.round.id).select_related("plan", "review", "requester")
        return list(given.reverse())

    def _given(self, scope: str) -> list[Approval]:
        return [approval for approval in self._all_approvals if KINDS[approval.scope] == KINDS[scope]]

    @cached_property
    def _last_restore(self) -> int:
        restores = entries(self.experiment.id).filter(kind="installation.restored")
        return restores.values_list("number", flat=True).last() or 0

    def _lost_in_restore(self, approval: Approval) -> bool:
        """It may have been used after the backup was made, and nothing here would show that."""
        return self._last_restore > approval.review.entry and not self._was_used(approval)

    def _was_used(self, approval: Approval) -> bool:
        request = str(approval.review.proposal_id)
        return accesses(self.experiment).filter(facts__outcome=GRANTED, facts__request=request).exists()

    def _spent(self) -> Blocker:
        return self._blocker(f"This final test is spent, and its rows are development data. {WAY_ON}", "folds:folds")

    def _unreserved(self) -> Iterator[Blocker]:
        if self.round.state != State.UNRESERVED:
            return
        if self.round.promised:
            yield self._blocker("The promised final test has not been supplied. Upload it.", "tables:upload", "test")
        else:
            yield self._blocker("No final test is reserved. Reserve one.", "folds:folds")

    def _unplanned(self) -> Iterator[Blocker]:
        if self.plan is None:
            yield self._blocker("No plan is frozen. Complete the plan and have it approved.", "plans:plan")
        elif self.plan.round_id != self.round.id:
            text = f"The plan was frozen for an earlier round. Amend it to cover round {self.round.number}."
            yield self._blocker(text, "plans:plan")

    def _unapproved(self, scope: str) -> Iterator[Blocker]:
        if self.approvals(scope):
            return
        if request := self.open_request(scope):
            if request.state == ReviewState.PENDING:
                yield Blocker(
                    "The request is waiting for a reviewer's approval.", request.get_absolute_url(), Move.REVIEWER
                )
            else:
                yield Blocker("The request was returned. Revise it.", request.get_absolute_url())
        else:
            page = "release:request-labels" if scope == Scope.LABELS else "release:request"
            yield self._blocker(self._why_unapproved(scope), page)

    def _why_unapproved(self, scope: str) -> str:
        if given := self._given(scope):
            cause = (
                "this server was restored from a backup" if self._lost_in_restore(given[0]) else "the plan was amended"
            )
            return f"The approval is void, because {cause} after it was given. Request the release again."
        if scope == Scope.LABELS:
            return "The labels need an approved request of their own. Send one, with its purpose."
        return "No release is approved. Request one, naming the final model."

    def _too_early(self) -> Iterator[Blocker]:
        opens_on = self.fixed_plan.choices["opens_on"] if self.fixed_plan else None
        if opens_on and timezone.now().date().isoformat() < opens_on:
            text = f"The plan keeps the test shut until {opens_on} (UTC). Wait, or amend the date."
            yield self._blocker(text, "plans:plan")

    def _unfit(self) -> Iterator[Blocker]:
        if self.round.state == State.SEALED and self.plan and self.rows < FEWEST_ROWS:
            text = (
                f"A score on fewer than {FEWEST_ROWS} rows would give their labels away. "
                "Upload more rows, assign them to the test and amend the plan."
            )
            yield self._blocker(text, "tables:upload", "rows")
        if self.fixed_plan and not self.result:
            yield from audit_obstacles(self.fixed_plan)

    def _label_among_predictors(self) -> Iterator[Blocker]:
        for approval in self.approvals(Scope.PREDICTORS)[:1]:
            if any(map(Marks.of(self.experiment).is_label, approval.workflow["features"])):
                text = (
                    "The feature set holds a label column, such as a lag of the target, and to send it would "
                    "release labels. Name a built-in model and have Foldlock refit it, which shows nobody a test row."
                )
                yield self._blocker(text, "release:request")

    def _blocker(self, text: str, page: str, purpose: str = "") -> Blocker:
        return Blocker(text, reverse(page, args=[self.experiment.id]) + (purpose and f"?purpose={purpose}"))
