from django.urls import reverse

from audit import status
from audit.actions import ACCEPTANCE
from audit.models import Audit
from registry.core.phrases import counted
from registry.experiments.jobs import jobs_of
from registry.experiments.models import Experiment
from registry.experiments.refreshing import REFRESH
from registry.experiments.steps import Blocker, Move, Step
from registry.jobs.models import Job
from registry.tables.proposals import DECISION_KINDS
from registry.tables.sources import SET_UP
from registry.tables.steps import open_decisions


def audit_step(experiment: Experiment) -> Step:
    title, url = "Audit and repair the table", reverse("audit:findings", args=[experiment.id])
    if not experiment.table_versions.exists():
        return Step(title=title, url=url, blockers=[Blocker("There is no table to audit yet.", url)], needs="a table")
    waiting = open_decisions(experiment, (*DECISION_KINDS, ACCEPTANCE))
    # Asked first: a job that ended between the two questions would otherwise look like one that had stalled.
    job = running_job(experiment)
    if not (audit := status.current_audit(experiment)):
        running = Blocker("The audit is running.", url, Move.FOLDLOCK)
        stalled = Blocker("The audit of the latest changes did not finish. Run it again.", url)
        return Step(
            title=title,
            url=url,
            summary="Out of date.",
            blockers=[running if job else stalled, *waiting],
        )
    summary = f"Audit {audit.number}: {len(audit.report['passed'])} checks passed."
    return Step(title=title, url=url, summary=summary, blockers=[*_faults(audit, url), *waiting])


def running_job(experiment: Experiment) -> Job | None:
    return jobs_of(experiment).filter(name__in=[REFRESH, SET_UP]).unfinished().first()


def _faults(audit: Audit, url: str) -> list[Blocker]:
    experiment = audit.experiment
    faults = {
        "Repair {count}: {checks}.": ("error", audit.findings.errors()),
        "Repair {count}, or give a reason to accept: {checks}.": ("warning", audit.findings.unaccepted_warnings()),
    }
    blockers = [
        Blocker(text.format(count=counted(len(checks), level), checks=", ".join(dict.fromkeys(checks))), url)
        for text, (level, findings) in faults.items()
        if (checks := list(findings.values_list("check_name", flat=True)))
    ]
    if crashed := audit.report["crashed"]:
        blockers.append(Blocker(f"{counted(len(crashed), 'check')} crashed. Run the audit again.", url))
    _, unknown = status.protected_columns(audit.table_version, experiment.task_card().protects)
    card = reverse("experiments:task-card", args=[experiment.id])
    return blockers + [
        Blocker(f"The claim keeps “{name}” apart, but no such column has the role of a unit or source key.", card)
        for name in unknown
    ]
