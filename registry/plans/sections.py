"""A plan's sixteen sections, written from its parts, and the differences between two plans."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.utils.text import capfirst

from registry.core.claims import Claim
from registry.core.learning import MODELS
from registry.core.scoring import METRICS
from registry.experiments.models import TargetContract, TaskCard
from registry.experiments.versions import Difference, Version, is_blank
from registry.plans.models import PlanDraft, Standing
from registry.plans.parts import Parts

DECLARATION = (
    "We will make every choice about cleaning, predictors, settings, thresholds and models without help from the "
    "final test. If anything learnt from it does guide such a choice, we will treat its rows as development data "
    "from then on, and test the claim again on new ones."
)
_PROBLEM = ("decision", "use", "people_affected", "error_costs", "success", "ruled_out", "simple_rule")


class Answer(NamedTuple):
    label: str
    #: Empty if it was not stated.
    text: str


@dataclass(frozen=True)
class Section:
    number: int
    title: str
    answers: list[Answer]

    @property
    def stated(self) -> list[Answer]:
        return [answer for answer in self.answers if answer.text]

    @property
    def unstated(self) -> list[str]:
        return [answer.label for answer in self.answers if not answer.text]


def sections_of(parts: Parts, log: Sequence[Answer] = ()) -> list[Section]:
    card, choices = parts["task_card"]["content"], _in_words(parts["choices"]["content"])

    def written(*fields: str) -> list[Answer]:
        return _answers(PlanDraft, choices, fields)

    def analysis(field: str, standing: str) -> list[Answer]:
        return written(field) if is_blank(choices[field]) else written(field, standing)

    primary = [
        *written("metric", "metric_reason"),
        Answer("Standing of the primary metric", Standing.CONFIRMATORY.label),
    ]
    contents = {
        "Problem and target contract": _answers(TaskCard, card, _PROBLEM) + _contract(parts["contract"]["content"]),
        "Prediction unit and domain": _answers(TaskCard, card, ("row", "prediction_time", "domain", "horizon")),
        "Source and table versions": _table(parts["table"]),
        "Primary baseline": written("baseline")
        + (written("baseline_settings") if choices["baseline_settings"] else []),
        "Metrics": primary + analysis("secondary_metrics", "secondary_standing"),
        "Candidate model family": written("candidates"),
        "Development and final-test registry": _final_test(parts["final_test"]) + written("opens_on"),
        "Validation claim and folds": _claim(card) + _folds(parts["folds"]),
        "Further spatial or temporal validation": analysis("further_validation", "further_standing"),
        "Tuning strategy and budget": written("tuning", "budget"),
        "Feature sets": _feature_sets(parts["register"]),
        "Missingness and exclusion policy": written("missingness"),
        "Subgroup and failure analyses": analysis("subgroups", "subgroup_standing")
        + analysis("failure_analysis", "failure_standing"),
        "Seeds and software versions": written("seed", "software"),
        "Stop or redesign conditions": written("stop_conditions"),
        "Amendment log": list(log) or [Answer("Amendments", "None")],
    }
    return [Section(number, title, answers) for number, (title, answers) in enumerate(contents.items(), 1)]


def differences(before: Parts, after: Parts) -> list[Difference]:
    then, now = ({entry["checksum"] for entry in parts["register"]["entries"]} for parts in (before, after))
    old, new = dict(_fields(before, then & now)), dict(_fields(after, then & now))
    # A predictor that came or went is one difference, not one for each of its fields.
    keys = [key for key in new | old if len(key) == 2 or (key[:2] in old and key[:2] in new)]
    pairs = ((key, old.get(key, ""), new.get(key, "")) for key in keys)
    return [Difference(key[0], ": ".join(key[1:]), was, becomes) for key, was, becomes in pairs if was != becomes]


def say(value: Any) -> str:
    """A stored value as plain text."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Mapping):
        stated = sorted((name, say(item)) for name, item in value.items())
        return "; ".join(f"{name.replace('_', ' ')}: {text}" for name, text in stated if text)
    if isinstance(value, list | tuple):
        return ", ".join(map(say, value))
    return "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)


def _fields(parts: Parts, unchanged: set[str]) -> Iterator[tuple[tuple[str, ...], str]]:
    """Every comparable value, keyed by its section's title and its label. Leaves out `unchanged` predictors."""
    for section in sections_of(parts):
        yield from (((section.title, label), text) for label, text in section.answers)
    for chosen in parts["register"]["feature_sets"]:
        yield ("Feature sets", f"Purpose of the set “{chosen['name']}”"), chosen["purpose"]
    for entry in (entry for entry in parts["register"]["entries"] if entry["checksum"] not in unchanged):
        predictor = ("Predictor register", f"Predictor “{entry['predictor']}”")
        yield predictor, "registered"
        for name in sorted(entry.keys() - {"version", "checksum"}):
            yield (*predictor, name.replace("_", " ")), say(entry[name])


def _answers(model: type[Version], content: Mapping[str, Any], fields: Sequence[str]) -> list[Answer]:
    return [Answer(model.label(name), say(content[name])) for name in fields]


def _in_words(choices: Mapping[str, Any]) -> dict[str, Any]:
    def labels(menu: Mapping[str, Any], *keys: str) -> list[str]:
        return [menu[key].label if key in menu else key for key in keys]

    return {
        **choices,
        **{name: Standing(value).label for name, value in choices.items() if name.endswith("_standing")},
        "baseline": labels(MODELS, choices["baseline"]),
        "candidates": labels(MODELS, *choices["candidates"]),
        "metric": labels(METRICS, choices["metric"]),
        "secondary_metrics": labels(METRICS, *choices["secondary_metrics"]),
    }


def _contract(content: Mapping[str, Any]) -> list[Answer]:
    renamed = {"Name": "Target", "Type": "Type of target"}
    answers = _answers(TargetContract, content, TargetContract.content_fields())
    return [Answer(renamed.get(label, label), text) for label, text in answers]


def _claim(card: Mapping[str, Any]) -> list[Answer]:
    claim = Answer("The model must work on", capfirst(Claim(card["claim"]).subject))
    return [claim, *_answers(TaskCard, card, ("protects", "cutoff", "buffer"))]


def _table(table: Mapping[str, Any] | None) -> list[Answer]:
    if not table:
        return [Answer("Table", "Not uploaded yet")]
    rows = table["rows"]
    sums = (
        f"{rows['source_rows']:,} in the sources: {rows['development']:,} development, {rows['test']:,} final test, "
        f"{rows['unassigned']:,} unassigned and {sum(rows['excluded'].values()):,} excluded"
    )
    return [
        Answer("Table", f"Version {table['version']}, SHA-256 {table['checksum']}"),
        Answer("SHA-256 of each source", "\n".join(table["sources"])),
        Answer("Rows", sums),
        Answer("Approved decisions", str(table["decisions"])),
        Answer("Exclusions by reason", say(rows["excluded"]) or "None"),
        Answer("Column roles", say(table["roles"])),
        *([Answer("The target is derived", say(table["derivation"]))] if table["derivation"] else []),
    ]


def _final_test(test: Mapping[str, Any] | None) -> list[Answer]:
    if not test:
        return [Answer("Final test", "Not reserved yet")]
    rows = f"{test['rows']:,} rows reserved" if test["rows"] else "to be collected later"
    return [
        Answer("Final test", f"Round {test['round']}, {rows}"),
        Answer("How it was chosen", say(test["design"])),
        Answer("Checksum of the sides", test["checksum"]),
    ]


def _folds(folds: Mapping[str, Any] | None) -> list[Answer]:
    if not folds:
        return [Answer("Folds", "Not saved yet")]
    settings = {name: value for name, value in folds["design"].items() if value or name == "seed"}
    return [
        Answer("Folds", folds["description"]),
        Answer("Their settings", say(settings)),
        Answer("Checksum of the folds", folds["checksum"]),
    ]


def _feature_sets(register: Mapping[str, Any]) -> list[Answer]:
    sets = sorted(register["feature_sets"], key=lambda chosen: not chosen["primary"])
    return [
        Answer(f"{'Primary' if chosen['primary'] else 'Alternative'} set “{chosen['name']}”", say(chosen["columns"]))
        for chosen in sets
    ] or [Answer("Primary set", "Not chosen yet")]
