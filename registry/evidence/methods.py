"""A paragraph for a paper's methods section, saying only what the record supports."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django.utils.text import get_text_list

from registry.core.claims import Claim
from registry.core.learning import MODELS
from registry.core.phrases import counted
from registry.core.scoring import METRICS
from registry.core.verdict import Record, about_runs
from registry.folds.models import FoldRegistry
from registry.plans.models import PlanVersion


def methods_paragraph(plan: PlanVersion, record: Record, results: Sequence[Mapping[str, Any]]) -> str:
    verdict = record.verdict()
    earned = [it["result"]["conclusion"] for it in results if it["result"]["plan_version"] == plan.number]
    sentences = [
        f"The experiment was registered in Foldlock. Version {plan.number} of its plan was frozen on "
        f"{plan.created_at:%d %B %Y} (UTC), {plan.get_stage_display()} (SHA-256 {plan.checksum[:12]}).",
        *_data(plan.content["parts"], plan.fold_registry),
        _models(plan),
        *(point.text for point in about_runs(record)),
        verdict.headline,
        *earned,
        *(point.text for point in verdict.points if point.is_caveat),
    ]
    return " ".join(sentences)


def _data(parts: Mapping[str, Any], folds: FoldRegistry) -> Iterator[str]:
    rows, subject = parts["table"]["rows"], Claim(parts["task_card"]["content"]["claim"]).subject
    yield f"The aim was to predict {parts['contract']['content']['name']} for {subject}."
    kind = "stratified final test" if parts["final_test"]["design"].get("stratified") else "final test"
    test = (
        f"{rows['test']:,} sealed as a {kind}" if parts["final_test"]["rows"] else "a final test to be collected later"
    )
    yield (
        f"Of {rows['source_rows']:,} source rows, {sum(rows['excluded'].values()):,} were excluded "
        f"and {rows['development']:,} kept for development, with {test}."
    )
    first, *others = folds.summary["folds"]
    sizes = "" if others else f", with {first['train']:,} rows for training and {first['validation']:,} for validation"
    yield f"Validation used saved folds ({folds.description.lower()}){sizes}."


def _models(plan: PlanVersion) -> str:
    choices = plan.choices
    candidates = get_text_list(
        [MODELS[key].label.lower() if key in MODELS else key for key in choices["candidates"]], "and"
    )
    return (
        f"The plan named {candidates}, on {counted(len(plan.feature_sets[plan.primary_set]), 'predictor')}, "
        f"to be judged by {METRICS[choices['metric']].label} against the {MODELS[choices['baseline']].label.lower()} "
        f"baseline within a budget of {counted(choices['budget'], 'run')}."
    )
