"""The validation ladder: one model under every design that the table allows."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from registry.core.claims import Claim
from registry.core.errors import InputError
from registry.core.learning.evaluation import Json, Study
from registry.core.learning.workflow import Workflow, default_baseline
from registry.core.scoring import Metric
from registry.core.scoring.metrics import error_metric
from registry.core.splitting import Folds, default_design, make_folds
from registry.core.splitting.assignment import Split
from registry.core.splitting.design import USUAL_FOLDS

#: For each rung but the first, the roles of which it needs one, and how to say so.
_NEEDS = {
    Claim.NEW_GROUP: (("group",), "a group column"),
    Claim.NEW_SITE: (("site",), "a site column"),
    Claim.NEW_REGION: (("block", "x", "lon"), "a block column or coordinates"),
    Claim.FUTURE: (("date",), "a date column"),
}


def validation_ladder(
    study: Study,
    workflow: Workflow,
    *,
    metric: Metric,
    claim: Claim,
    buffer: float | None = None,
    cutoff: str | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> Json:
    """Each rung's mean over folds, and under `skipped` the designs that cannot be tried, with why.

    The buffer applies to the region rung, and the cutoff to all.
    """
    workflow = workflow.checked(study.target.task)
    rungs, skipped = [], []
    for position, rung in enumerate(Claim, start=1):
        try:
            settings = {"seed": workflow.seed, "cutoff": cutoff, "buffer": buffer if rung is Claim.NEW_REGION else None}
            folds = _folds(study, rung, settings)
            rungs.append({**_described(rung, claim), **_climb(study, workflow, metric, folds)})
        except InputError as error:
            if rung is Claim.NEW_ROW:
                raise
            skipped.append({**_described(rung, claim), "why": error.message})
        progress(position / len(Claim))
    return {"metric": metric.key, "model": workflow.model, "claim": claim.value, "rungs": rungs, "skipped": skipped}


def _described(rung: Claim, declared: Claim) -> Json:
    return {"claim": rung.value, "question": rung.question, "declared": rung == declared}


def _folds(study: Study, rung: Claim, settings: dict[str, Any]) -> Folds:
    """Five folds on every rung where the rows allow, so that rungs differ only in what they hold out."""
    if rung in _NEEDS:
        roles, wanted = _NEEDS[rung]
        if not study.roles.columns(*roles):
            raise InputError(f"It needs {wanted}.")

    def drawn(**more: Any) -> Folds:
        design = default_design(rung, study.roles, study.target.task, **settings, **more)
        return make_folds(study.table, study.roles, design, task=study.target.task)

    try:
        return drawn(folds=USUAL_FOLDS)
    except InputError as error:
        # Groups that cross sites or blocks cannot be kept whole as well; the rung says what it protects.
        protect = {"protect": ()} if error.setting == "crossed" else {}
    with suppress(InputError):
        return drawn(folds=USUAL_FOLDS, **protect)
    return drawn(**protect)


def _climb(study: Study, workflow: Workflow, metric: Metric, folds: Folds) -> Json:
    splits = list(folds.splits())
    return {
        "strategy": folds.design.strategy,
        "protects": folds.design.protected_columns(study.roles),
        **_measure(study, workflow, metric, splits),
        "baseline": _measure(study, default_baseline(study.target.task), metric, splits)["score"],
        "persistence": _measure(study, Workflow("persistence"), metric, splits) if folds.design.chronological else None,
    }


def _measure(study: Study, workflow: Workflow, metric: Metric, splits: list[Split]) -> Json:
    fitted = [study.fit_fold(workflow, split) for split in splits]
    scores, error = study.by_fold(metric, splits, fitted), error_metric(study.target.task)
    return {
        "score": scores["mean"],
        "spread": scores["spread"],
        "why": scores["why"],
        "folds": [fold["validation"] for fold in scores["folds"]],
        "mae": study.by_fold(error, splits, fitted)["mean"] if error else None,
    }
