import json
from typing import Any

from registry.core.hashing import checksum
from registry.experiments.acting import Event
from registry.experiments.jobs import experiment_of
from registry.experiments.refusals import Locked
from registry.jobs.registry import job
from registry.jobs.running import Run
from registry.release import discretion, queueing, reuse, scoring
from registry.release.held import HeldRows
from registry.release.models import FinalResult, Submission
from registry.release.supplied import audit_obstacles
from registry.seal import rounds
from registry.seal.models import Round, State

SCORED = Event("final-test.scored", "got the one score of round {round}, under plan version {plan_version}")


@job(queueing.SCORE, queue="releases", time_limit=3600)
def score(run: Run, round: int, without_pending: bool) -> None:
    submission = Submission.objects.get(round__experiment=run.experiment_id, round__number=round)
    if _is_scored(submission.round):
        return
    opening = submission.round.opening
    held = HeldRows(opening.approval.plan, opening)
    if waiting_for := _waiting_for(held, without_pending):
        run.result = {"waiting_for": waiting_for, "partly_labelled": 0 < held.pending() < opening.rows}
        return
    run.progress(0.1, "Looking for reuse of the test's rows")
    reuse.detect(submission.round.experiment)
    run.progress(0.4, "Scoring" if submission.file else "Refitting on the development rows, and scoring")
    scores = scoring.evaluate(held, submission, opening.approval.workflow)
    with run.finishing():
        if not _is_scored(submission.round):
            _store(submission, scores)


@job(queueing.DETECT_REUSE, queue="audits", time_limit=3600)
def detect_reuse(run: Run) -> None:
    reuse.detect(experiment_of(run))


def _is_scored(round: Round) -> bool:
    round.refresh_from_db(fields=["state"])
    scored = FinalResult.objects.filter(round=round).exists()
    if round.state == State.SPENT and not scored:
        raise Locked("The final test was spent before these predictions were scored, so they never can be.")
    return scored


def _waiting_for(held: HeldRows, without_pending: bool) -> list[str]:
    if obstacles := [obstacle.text for obstacle in audit_obstacles(held.plan)]:
        return obstacles
    pending, rows = held.pending(), held.table.num_rows
    if pending == rows or (pending and not without_pending):
        return [f"The labels of {pending:,} of the {rows:,} test rows have not arrived."]
    return []


def _store(submission: Submission, scores: dict[str, Any]) -> None:
    round, plan = submission.round, submission.round.opening.approval.plan
    scores, names = discretion.numbered_subgroups(scores)
    content = _provenance(submission) | scores
    facts: dict[str, Any] = {"round": round.number, "plan_version": plan.number, "checksum": checksum(content)}
    entry = SCORED.record(
        round.experiment,
        submission.author,
        exploratory=content["model"]["exploratory"],
        private={"subgroups": json.dumps(names)},
        **facts,
    )
    FinalResult.objects.create(
        round=round, plan=plan, content=content, checksum=facts["checksum"], subgroup_names=names, entry=entry.number
    )
    rounds.advance(actor=submission.author, round=round, to=State.SCORED)


def _provenance(submission: Submission) -> dict[str, Any]:
    approval = submission.round.opening.approval
    plan = approval.plan
    return {
        "round": submission.round.number,
        "plan_version": plan.number,
        "plan": plan.checksum,
        "request": approval.review.checksum,
        "claim": plan.task_card.claim,
        "model": {name: approval.workflow[name] for name in ("label", "built_in", "feature_set", "exploratory")},
        "predictions": submission.checksum if submission.file else None,
        "standing": {part: plan.choices[f"{part}_standing"] for part in ("secondary", "subgroup")},
    }
