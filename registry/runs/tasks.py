from typing import Any

from registry.core.learning.evaluation import Study
from registry.core.learning.ladder import validation_ladder
from registry.core.scoring import METRICS
from registry.jobs import running
from registry.jobs.registry import job
from registry.runs import actions, fitting, loading, uploads
from registry.runs.models import Kind, Run

TIME_LIMIT = 3600


@job("run", queue="fits", time_limit=TIME_LIMIT)
def carry_out(work: running.Run, number: int) -> None:
    run = Run.objects.get(experiment_id=work.experiment_id, number=number)
    work.progress(0, "Reading the development rows")
    study = loading.study_of(run)
    summary = _ladder(work, run, study) if run.kind == Kind.LADDER else _cross_validation(work, run, study)
    with work.finishing({"run": number}):
        actions.record_result(run=run, summary=summary, headline={} if run.kind == Kind.LADDER else _headline(summary))


@job("run-fold", queue="fits", time_limit=TIME_LIMIT)
def fit_offered_fold(work: running.Run, number: int, fold: int) -> None:
    run = Run.objects.get(experiment_id=work.experiment_id, number=number)
    if fitting.is_wanted(run):
        with fitting.only_while_wanted(work, run), fitting.share_of_cores(run.workflow):
            study = loading.study_of(run)
            work.result = fitting.as_answer(study.fit_fold(run.workflow, loading.splits_of(run, study)[fold]))


def _cross_validation(work: running.Run, run: Run, study: Study) -> dict[str, Any]:
    terms, splits = run.terms, loading.splits_of(run, study)
    uploaded = run.kind == Kind.UPLOADED
    fitted = uploads.by_fold(run.predictions_file, splits) if uploaded else fitting.fit_folds(work, run, study, splits)
    work.progress(len(splits) / (len(splits) + 1), "Scoring against the baseline")
    return study.summarise(
        splits,
        fitted,
        baseline=terms.baseline,
        metric=METRICS[terms.metric],
        claim=terms.claim,
        protect=terms.protect,
        subgroups=terms.subgroups,
    )


def _ladder(work: running.Run, run: Run, study: Study) -> dict[str, Any]:
    with fitting.share_of_cores(run.workflow):
        return validation_ladder(
            study,
            run.workflow,
            metric=METRICS[run.terms.metric],
            claim=run.terms.claim,
            buffer=run.terms.buffer,
            cutoff=run.terms.cutoff,
            progress=lambda share: work.progress(share, "Trying each design"),
        )


def _headline(summary: dict[str, Any]) -> dict[str, Any]:
    return {
        compared["key"]: {
            **{name: value for name, value in summary["scores"][compared["key"]].items() if name != "folds"},
            **{name: compared[name] for name in ("gain", "verdict", "unit")},
            "baseline_mean": compared["baseline"]["value"],
            "pooled": summary["pooled"][compared["key"]],
        }
        for compared in summary["comparison"]["metrics"]
    }
