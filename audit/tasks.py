import time
from collections.abc import Callable

from audit import actions, auditing, status
from registry.experiments.jobs import experiment_of
from registry.experiments.refreshing import REFRESH
from registry.jobs.registry import job
from registry.jobs.running import Run
from registry.tables.building import ensure_version
from registry.tables.versions import current_version


@job(REFRESH, queue="audits", time_limit=2 * 3600)
def refresh(run: Run, *, again: bool = False) -> None:
    """Build the table version if it is missing, and audit it if that has not been done."""
    experiment = experiment_of(run)
    version = ensure_version(experiment, run.progress)
    if version is None or (not again and status.current_audit(experiment)):
        return
    run.progress(0.3, "Auditing the table")
    inputs = status.inputs_of(experiment, version)
    report, findings = auditing.examine(version, inputs, _reporting_to(run))
    with run.finishing():
        experiment.refresh_from_db()
        if current_version(experiment) != version or status.inputs_of(experiment, version) != inputs:
            run.follow_with(REFRESH)
        elif again or not status.current_audit(experiment):
            actions.record_audit(version, inputs, report, findings)


def _reporting_to(run: Run) -> Callable[[float, str], None]:
    """Most checks take less time than writing that they are done, so progress is written a few times a second."""
    last = time.monotonic()

    def report(share: float, check: str) -> None:
        nonlocal last
        if time.monotonic() - last > 0.25:
            run.progress(0.3 + 0.7 * share, f"Auditing the table ({check})")
            last = time.monotonic()

    return report
