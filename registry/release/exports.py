"""Results and accesses, for pages, the API and the evidence package."""

from typing import Any

from registry.core.writing import csv_bytes
from registry.experiments.models import Experiment
from registry.release import discretion, trail
from registry.release.models import FinalResult

Json = dict[str, Any]

ACCESS_COLUMNS = (
    *("entry", "at", "actor", "via", "address", "scope", "outcome", "reason", "purpose"),
    *("calls", "round", "plan_version", "checksum", "received"),
)


def results_json(experiment: Experiment, anonymous: bool = False) -> list[Json]:
    """Oldest first."""
    stored = FinalResult.objects.filter(round__experiment=experiment).select_related("round__opening__approval")
    return [result_json(result, anonymous=anonymous) for result in stored]


def rounds_json(experiment: Experiment) -> list[Json]:
    results = {scored["result"]["round"]: scored for scored in results_json(experiment)}
    rounds = experiment.rounds.values("number", "state")
    return [{**round, "result": results.get(round["number"])} for round in rounds]


def result_json(stored: FinalResult, *, anonymous: bool = False) -> Json:
    """`result` is exactly what `checksum` covers. The rest adds what people typed, and the subgroups' names."""
    approval, subgroups = stored.round.opening.approval, stored.content["subgroups"]
    return {
        "result": stored.content,
        "checksum": stored.checksum,
        "entry": stored.entry,
        "at": stored.created_at.isoformat(),
        "subgroups": subgroups if anonymous else discretion.named(subgroups, stored.subgroup_names),
        "workflow": None if anonymous else approval.workflow,
        "reason": "" if anonymous else approval.reason,
    }


def accesses_json(experiment: Experiment, anonymous: bool = False, **filters: str) -> list[Json]:
    return [trail.described(entry, anonymous=anonymous) for entry in trail.trail(experiment, **filters).iterator()]


def accesses_csv(experiment: Experiment, anonymous: bool = False, **filters: str) -> bytes:
    accesses = accesses_json(experiment, anonymous, **filters)
    return csv_bytes(ACCESS_COLUMNS, ([access[name] for name in ACCESS_COLUMNS] for access in accesses))
