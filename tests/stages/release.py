import csv
import io

import numpy as np

from registry.plans.frozen import latest_plan
from registry.release import requesting
from registry.release.standing import Standing
from tests.stages.plans import freeze
from tests.team import as_file, plots, work


def approve_release(team, who="analyst", **workflow):
    """Have a release approved, freezing a plan if there is none. By default for a linear or logistic model."""
    plan = latest_plan(team.experiment) or freeze(team)
    workflow = workflow or {"model": "linear" if plan.contract.type == "regression" else "logistic"}
    proposal = requesting.request_release(**team.by(who), reason="It did best", **workflow)
    team.approve(proposal)
    return proposal


def approve_labels(team):
    team.approve(requesting.request_labels(**team.by(), reason="To study the errors"))


def call(team, scope, who="analyst", predictions=None, **more):
    """One call to the release endpoint."""
    file = {} if predictions is None else {"predictions": as_file(predictions, "predictions.csv")}
    return team.api(who).post(team.url("api:release:release"), {"scope": scope, **file, **more}, format="multipart")


def fetch(team, scope="predictors"):
    """Released rows, as dicts."""
    answer = call(team, scope, format="csv")
    assert answer.status_code == 200, answer.json()
    return list(csv.DictReader(io.StringIO(answer.getvalue().decode())))


def guesses(table, value=30):
    """One prediction for each row of the table's test partition."""
    return [
        {"observation_id": row["observation_id"], "prediction": value} for row in table if row["partition"] == "test"
    ]


def late_labelled():
    """A row a day, each labelled ten days later, with the last 30 as the test. Nine labels miss its start."""
    days = np.datetime64("2024-01-01") + np.arange(120, dtype="timedelta64[D]")
    return [
        {name: row[name] for name in row if name not in ("fold", "group")}
        | {
            "date": str(day),
            "label_available_at": str(day + np.timedelta64(10, "D")),
            "partition": "test" if at >= 90 else "development",
        }
        for at, (row, day) in enumerate(zip(plots(), days, strict=True))
    ]


def score(team, predictions=None):
    """Score these predictions, or refit the approved model, getting a release approved if none is."""
    if not Standing(team.experiment).approvals("score"):
        approve_release(team)
    answer = call(team, "score", predictions=predictions)
    assert answer.status_code in (200, 202), answer.json()
    work()
    return Standing(team.experiment).result
