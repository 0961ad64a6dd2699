"""`foldlock ladder`: one model under every validation design that a file allows."""

import json
from pathlib import Path
from typing import Any

import click
import numpy as np
import pyarrow as pa
from tqdm import tqdm

from foldlock.cli.options import LocalFile, table_options
from predictors.eligibility import Columns, why_unusable
from predictors.importing import read_register
from registry.core import arrays
from registry.core.claims import Task
from registry.core.errors import InputError
from registry.core.identity import shuffle_keys
from registry.core.learning import CANDIDATES, Workflow
from registry.core.learning.evaluation import Study
from registry.core.learning.ladder import validation_ladder
from registry.core.modelling import infer_task
from registry.core.scoring import METRICS, Target, default_metric, figure, require_metric
from registry.core.table import EXCLUDED, SIDE, Side, headers


@click.command()
@table_options
@click.option("--model", type=click.Choice(list(CANDIDATES)), default="random-forest", show_default=True)
@click.option("--metric", type=click.Choice(list(METRICS)), help="By default r2, roc-auc or balanced-accuracy.")
@click.option("--task", type=click.Choice([task.value for task in Task]), help="By default, what the target suggests.")
@click.option("--register", type=click.Path(path_type=Path), help="Use only the predictors that it makes eligible.")
@click.option("--seed", type=int, default=0, show_default=True)
@click.option("--format", "output", type=click.Choice(["text", "json"]), default="text", show_default=True)
def command(
    local: LocalFile, model: str, metric: str | None, task: str | None, register: Path | None, seed: int, output: str
) -> None:
    """Score one model on random rows, and on new groups, sites, regions and periods."""
    table, roles = _development_rows(local), local.roles
    labels = table[roles.target]
    target = Target.of(labels, Task(task) if task else infer_task(labels))
    with tqdm(total=1, bar_format="{l_bar}{bar}| {elapsed}", leave=False, disable=None) as bar:
        ladder = validation_ladder(
            Study(table, roles, target),
            Workflow(model, features=_predictors(local, register), seed=seed),
            metric=require_metric(metric, target.task) if metric else default_metric(target.task),
            claim=local.claim,
            buffer=local.buffer,
            cutoff=local.given_cutoff,
            progress=lambda share: bar.update(share - bar.n),
        )
    click.echo(json.dumps(ladder, indent=2) if output == "json" else _as_text(ladder))


def _development_rows(local: LocalFile) -> pa.Table:
    """Included and labelled, in an order of their own, so that a reordered file grows the same forest."""
    table = local.table
    kept = (arrays.numbers(table[SIDE]) == Side.DEVELOPMENT) & ~arrays.flags(table[EXCLUDED])
    table = table.filter(kept & ~arrays.missing(table[local.roles.target]))
    if not len(table):
        raise InputError("The file has no included development row with a target.")
    return table.take(np.argsort(shuffle_keys(table, local.roles)))


def _predictors(local: LocalFile, register: Path | None) -> list[str]:
    names = headers(local.table)
    predictors = local.roles.predictor_columns(names)
    if not register:
        return predictors
    columns = Columns(names, local.roles.columns("target", "label_time"))
    eligible = {columns.of(entry) for entry in read_register(register, names) if not why_unusable(entry, columns)}
    if not eligible.intersection(predictors):
        raise InputError("The register makes none of the predictors eligible.", setting="register")
    return [name for name in predictors if name in eligible]


def _as_text(ladder: dict[str, Any]) -> str:
    heading = f"{CANDIDATES[ladder['model']].label}: {METRICS[ladder['metric']].label}, mean over folds"
    lines = [heading, "", f"  {'claim':<11}{'score':>10}{'spread':>10}{'baseline':>10}  question"]
    for rung in ladder["rungs"]:
        scores = "".join(f"{figure(rung[key]):>10}" for key in ("score", "spread", "baseline"))
        lines.append(f"{'*' if rung['declared'] else ' '} {rung['claim']:<11}{scores}  {rung['question']}")
    notes = [note for rung in ladder["rungs"] for note in _notes(rung)]
    skipped = [f"Not tried, {rung['claim']}: {rung['why']}" for rung in ladder["skipped"]]
    return "\n".join([*lines, "", f"* The declared claim is {ladder['claim']}.", *notes, *skipped])


def _notes(rung: dict[str, Any]) -> list[str]:
    notes = [f"The score is undefined: {rung['why']}."] if rung["why"] else []
    if rung["mae"] is not None:
        notes.append(f"MAE is {figure(rung['mae'])}.")
    if last := rung["persistence"]:
        error = "" if last["mae"] is None else f", with MAE {figure(last['mae'])}"
        notes.append(f"Repeating the last known value scores {figure(last['score'])}{error}.")
    return [f"{rung['claim']}: {' '.join(notes)}"] if notes else []
