from typing import Any

from audit import accepting
from audit.models import Audit, Finding
from audit.status import latest_audit
from registry.core.hashing import checksum
from registry.experiments.acting import Event, acting
from registry.experiments.models import Experiment, User
from registry.experiments.permissions import May
from registry.experiments.refreshing import REFRESH
from registry.experiments.refusals import Blocked, Refused
from registry.jobs.actions import enqueue
from registry.jobs.models import Job
from registry.reviews import actions as reviews
from registry.reviews.models import Proposal, Review
from registry.tables.models import TableVersion
from registry.tables.versions import require_table

ACCEPTANCE = "acceptance"

REQUESTED = Event("audit.requested", "asked for the table to be audited again")
AUDITED = Event("audit.finished", "finished audit {audit}. Errors: {errors}, warnings: {warnings}")
ACCEPTED = Event("warning.accepted", "accepted a warning of {check}")


def audit_again(*, actor: User, experiment: Experiment) -> Job:
    """For when a job failed or a check crashed. Every change starts an audit by itself."""
    with acting(actor, experiment, May.UPLOAD):
        require_table(experiment)
        REQUESTED.record(experiment, actor)
        return enqueue(REFRESH, experiment_id=experiment.id, actor_id=actor.id, again=True)


def record_audit(
    version: TableVersion, inputs: dict[str, Any], report: dict[str, Any], findings: list[Finding]
) -> Audit:
    """The caller holds the lock."""
    experiment = version.experiment
    audit = experiment.audits.create(
        number=experiment.audits.count() + 1,
        table_version=version,
        inputs_checksum=checksum(inputs),
        checksum=checksum(report),
        report={name: part for name, part in report.items() if name != "findings"},
    )
    accepting.carry_over(experiment.acceptances.all(), findings)
    for finding in findings:
        finding.audit = audit
    Finding.objects.bulk_create(findings)
    counts = {"errors": report["summary"]["error"], "warnings": report["summary"]["warning"]}
    AUDITED.record(
        experiment, None, audit=audit.number, table_version=version.number, checksum=audit.checksum, **counts
    )
    return audit


def why_not_accept(finding: Finding) -> Refused | None:
    if finding.severity == "error":
        return Blocked("An error contradicts the declared design, so it is repaired, never accepted.")
    if finding.severity == "note":
        return Blocked("A note blocks nothing, so there is nothing to accept.")
    return Blocked("This warning is accepted already.") if finding.acceptance_id else None


def propose_acceptance(*, actor: User, finding: Finding, reason: str) -> Proposal:
    """Submit a reason for a warning, in place of any earlier reason for it that is still open."""
    experiment = finding.audit.experiment
    content = {
        "check_name": finding.check_name,
        "columns": finding.columns,
        "rows": finding.rows,
        "count": finding.count,
    }
    shown = [*finding.columns[:3], "…"] if len(finding.columns) > 3 else finding.columns
    about = f" ({', '.join(shown)})" if shown else ""
    proposed: dict[str, Any] = {
        "title": f"Accept the warning: {finding}{about}",
        "content": content | {"reason": reason},
        "details": {"audit": finding.audit.number, "finding": finding.number},
    }
    with acting(actor, experiment, May.WRITE):
        if refusal := why_not_accept(finding):
            raise refusal
        if earlier := open_acceptances(experiment).get(identity(finding)):
            return reviews.revise(actor=actor, proposal=earlier, based_on=earlier.checksum, **proposed)
        return reviews.submit(actor=actor, experiment=experiment, kind=ACCEPTANCE, **proposed)


def record_acceptance(review: Review) -> None:
    """The caller holds the lock."""
    experiment = review.proposal.experiment
    acceptance = experiment.acceptances.create(review=review, **review.proposal.content)
    if audit := latest_audit(experiment):
        warnings = audit.findings.unaccepted_warnings().filter(check_name=acceptance.check_name)
        covered = [finding.id for finding in warnings if accepting.covers(acceptance, finding)]
        warnings.filter(id__in=covered).update(acceptance=acceptance)
    ACCEPTED.record(experiment, review.reviewer, check=acceptance.check_name, checksum=review.checksum)


def open_acceptances(experiment: Experiment) -> dict[tuple[str, ...], Proposal]:
    waiting = experiment.proposals.open().filter(kind=ACCEPTANCE)
    return {(proposal.content["check_name"], *proposal.content["columns"]): proposal for proposal in waiting}


def identity(finding: Finding) -> tuple[str, ...]:
    """What makes it the same finding from one audit to the next."""
    return (finding.check_name, *finding.columns)
