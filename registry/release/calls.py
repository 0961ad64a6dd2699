"""One call for the final test, and its one entry in the access trail."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from http import HTTPStatus
from typing import Any
from uuid import UUID

from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone

from registry.experiments.acting import Event
from registry.experiments.models import ApiToken, Experiment, User
from registry.experiments.permissions import role_of
from registry.experiments.refusals import Refused
from registry.ledger import chain
from registry.ledger.models import Entry
from registry.plans.frozen import latest_plan
from registry.release.models import Approval, Scope, Tally
from registry.seal.access import GRANTED, REFUSED, Caller, record_access
from registry.seal.rounds import current_round

TALLIED = Event("final-test.refusals-tallied", "refused {count} more calls from outsiders and anonymous callers")

#: Past this many in an hour, the refusals of people who are not members are only counted.
RECORDED_PER_HOUR = 60
UNKNOWN = "unknown"

#: The trail is published, so it never repeats a message that might quote the caller.
REASONS = {
    400: "The request was malformed, or its prediction file could not be used.",
    401: "The caller was not signed in, or the token was not valid.",
    403: "The request did not pass the check against forgery.",
    404: "The caller is not a member, or the token is for another experiment.",
    405: "The request was not a POST.",
    429: "The caller was past the limit of calls in a minute.",
    500: "The server failed, and released nothing.",
}


@dataclass
class Call:
    experiment_id: UUID
    caller: Caller
    scope: str = UNKNOWN
    #: The checksum of the prediction file that came with it.
    received: str | None = None
    #: Set once its entry is committed.
    recorded: bool = False
    #: The HTTP status with which it was refused.
    status: int | None = None

    def asks_for(self, scope: object) -> None:
        self.scope = str(scope) if scope in Scope.values else UNKNOWN

    @contextmanager
    def committing(self, experiment: Experiment) -> Iterator[None]:
        """The transaction that holds the entry. Nothing around it can roll it back once an answer has left."""
        with transaction.atomic(durable=True):
            chain.lock(experiment.id)
            yield
        self.recorded = True

    def grant(self, experiment: Experiment, approval: Approval, *, sent: str | None, **facts: Any) -> Entry:
        """Call this inside `committing`. `sent` is the checksum of what is about to leave."""
        bound = {"request": str(approval.review.proposal_id), "plan_version": approval.plan.number}
        return self._record(experiment, GRANTED, purpose=approval.reason, checksum=sent, **bound, **facts)

    def refuse(self, error: BaseException | None, status: int) -> None:
        """Record that the call got nothing, unless it is on record already."""
        experiment = None if self.recorded else Experiment.objects.filter(id=self.experiment_id).first()
        if experiment is None:
            return
        self.status = status
        reason = str(error) if isinstance(error, Refused) else REASONS.get(status) or f"{HTTPStatus(status).phrase}."
        with self.committing(experiment):
            is_member = self.caller.user and role_of(self.caller.user, experiment)
            if is_member or not _only_counted(experiment):
                plan = latest_plan(experiment)
                self._record(experiment, REFUSED, reason=reason, status=status, plan_version=plan and plan.number)

    def _record(self, experiment: Experiment, outcome: str, **facts: Any) -> Entry:
        write_tally(experiment)
        facts |= {"round": current_round(experiment).number, "received": self.received}
        return record_access(experiment, self.caller, scope=self.scope, outcome=outcome, **facts)


def caller_of(request: HttpRequest, user: object, token: ApiToken | None = None) -> Caller:
    address = request.META.get("REMOTE_ADDR", "")
    if not isinstance(user, User):
        return Caller(None, "credentials that were not accepted" if "Authorization" in request.headers else "", address)
    if token:
        return Caller(user, f"token “{token.name}” ({token.id.hex[:8]})", address)
    # The session's key would let a reader of the trail sign in.
    sign_in = hashlib.sha256(str(request.session.session_key).encode()).hexdigest()[:8]
    return Caller(user, f"browser sign-in {sign_in}", address)


def unwritten_refusals(experiment: Experiment) -> int:
    return Tally.objects.filter(experiment=experiment).values_list("unwritten", flat=True).first() or 0


def write_tally(experiment: Experiment) -> None:
    """Move the refusals that were only counted into the ledger. The caller holds the lock."""
    if count := unwritten_refusals(experiment):
        TALLIED.record(experiment, None, count=count, scope=UNKNOWN, outcome=REFUSED)
        Tally.objects.filter(experiment=experiment).update(unwritten=0)


def _only_counted(experiment: Experiment) -> bool:
    """Count a stranger's refusal, and say whether it is past the limit. A flood adds an entry each time it doubles."""
    tally, _ = Tally.objects.get_or_create(experiment=experiment)
    if timezone.now() - tally.since > timedelta(hours=1):
        tally.since, tally.refusals = timezone.now(), 0
    tally.refusals += 1
    excess = max(tally.refusals - RECORDED_PER_HOUR, 0)
    tally.unwritten += bool(excess)
    tally.save()
    if excess.bit_count() == 1:
        write_tally(experiment)
    return bool(excess)
