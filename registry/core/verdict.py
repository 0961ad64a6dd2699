"""What a ledger says about a final test. It reads entries and nothing else, so a package's reader can repeat it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from registry.core.phrases import counted

Facts = Mapping[str, Any]

STAGES = {
    "before-models": "before any model",
    "after-results": "after development results",
    "after-test": "after test access",
}


class Tone(StrEnum):
    NEUTRAL = "info"
    GOOD = "good"
    QUALIFIED = "warning"
    COMPROMISED = "error"


class Point(NamedTuple):
    text: str
    #: It weakens the result, so it must not be skimmed over.
    is_caveat: bool = False


@dataclass(frozen=True)
class Verdict:
    headline: str
    tone: Tone
    points: list[Point]
    #: The number and hash of the last entry that it takes into account.
    entry: int
    hash: str

    @property
    def paragraph(self) -> str:
        return " ".join([self.headline, *(point.text for point in self.points)])


@dataclass
class Record:
    """The running totals behind a verdict. Add a ledger's entries to it in order."""

    entry: int = 0
    hash: str = ""
    #: By round, its state.
    states: dict[int, str] = field(default_factory=dict)
    #: By round, the facts of its score.
    scores: dict[int, Facts] = field(default_factory=dict)
    plans: list[Facts] = field(default_factory=list)
    reuse: list[Facts] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    analysts: set[str] = field(default_factory=set)
    label_uploaders: set[str] = field(default_factory=set)

    def add(self, number: int, hash_: str, kind: str, facts: Facts) -> None:
        self.entry, self.hash = number, hash_
        self.counts.update(_counted(kind, facts))
        match kind:
            case "final-test.promised":
                self.states[facts["round"]] = "promised"
            case "final-test.advanced":
                self.states[facts["round"]] = facts["state"]
            case "final-test.scored":
                self.scores[facts["round"]] = facts
            case "reuse.detected":
                self.reuse.append(facts)
            case "plan.frozen":
                self.plans.append(facts)
            case "member.role-given" if facts["role"] in ("owner", "analyst"):
                self.analysts.add(facts["member"])
            case "table.built":
                self.label_uploaders.update(facts["test_label_uploaders"])
                self.counts["decisions"] = max(self.counts["decisions"], facts["decisions_touching_test"])

    def verdict(self) -> Verdict:
        headline, tone = _headline(self)
        tellers = (_rounds, _plans, _accesses, about_runs, _reuse, _people, _upkeep)
        return Verdict(headline, tone, [point for tell in tellers for point in tell(self)], self.entry, self.hash)

    @property
    def round(self) -> int:
        return max(self.states, default=0)

    @property
    def is_reused(self) -> bool:
        """Whether rows of the latest round's test were seen somewhere in time to shape its score."""
        return any(it["side"] == "test" and it["round"] == self.round and not it["after_score"] for it in self.reuse)

    @property
    def late_amendments(self) -> list[Facts]:
        """Amendments of substance made once the latest round's test had been opened."""
        return [plan for plan in self.plans if self.round in plan["spends"]]


def _counted(kind: str, facts: Facts) -> dict[str, int]:
    match kind:
        case "final-test.access":
            return {"refused" if facts["outcome"] == "refused" else f"granted {facts['scope']}": 1}
        case "final-test.refusals-tallied":
            return {"refused": facts["count"]}
        case "run.recorded":
            return {"runs": 1, "exploratory": int(facts["exploratory"])}
        case "proposal.reviewed":
            return {"self-review": int(facts["self_review"] and facts["outcome"] == "approved")}
        case "rows.placed":
            return {"stratified": int(facts.get("stratified", False))}
        case "experiment.copied":
            return {"copied after opening": int(facts["test_was_opened"])}
    return {kind: 1}


def _headline(record: Record) -> tuple[str, Tone]:
    text, tone = _latest_round(record)
    if record.round > 1:
        text, tone = f"{text} This is attempt {record.round}.", Tone.QUALIFIED
    elif record.counts["copied after opening"]:
        text, tone = f"{text} It follows an earlier attempt.", Tone.QUALIFIED
    if record.is_reused:
        which = f"the rows of round {record.round}" if record.round > 1 else "its rows"
        text, tone = f"Not an independent test: {which} were seen before. {text}", Tone.COMPROMISED
    if record.counts["registration.withdrawn"]:
        text, tone = f"Withdrawn. {text}", Tone.COMPROMISED
    return text, tone


def _latest_round(record: Record) -> tuple[str, Tone]:
    state = record.states.get(record.round, "unreserved")
    if score := record.scores.get(record.round):
        if record.late_amendments:
            return "The final test was scored, and the plan was changed afterwards.", Tone.QUALIFIED
        if score["exploratory"]:
            return "The final test was scored once, with a model from outside the frozen plan.", Tone.QUALIFIED
        if state == "spent":
            return "The final test was scored once under a frozen plan, and is now spent.", Tone.QUALIFIED
        return "The final test was scored once, under a plan frozen beforehand.", Tone.GOOD
    return {
        "unreserved": ("No final test has been reserved yet.", Tone.NEUTRAL),
        "promised": ("The final test will be collected later.", Tone.NEUTRAL),
        "sealed": ("The final test is sealed.", Tone.NEUTRAL),
        "spent": ("The final test was spent without a score, so it gives no result.", Tone.COMPROMISED),
    }.get(state, ("The final test has been opened, and has no score yet.", Tone.NEUTRAL))


def _rounds(record: Record) -> Iterator[Point]:
    for number, state in sorted(record.states.items()):
        version, is_earlier = record.scores.get(number, {}).get("plan_version"), number < record.round
        scored = f"Round {number} was scored under plan version {version}"
        if state == "spent":
            how = f"{scored}, then spent" if version else f"Round {number} was spent with no score"
            yield Point(f"{how}: its rows are now development data.", True)
        elif version:
            yield Point(f"{scored}.", is_earlier)
        elif record.round > 1:
            yield Point(f"Round {number} is {state}.")
    if record.counts["stratified"]:
        yield Point("The test is a stratified sample: Foldlock read the labels for that, and showed nobody.")


def _plans(record: Record) -> Iterator[Point]:
    if not record.plans:
        yield Point("No plan is frozen yet.")
        return
    first, *amendments = record.plans
    ending = "." if amendments else ", and has not been amended."
    yield Point(f"The plan was frozen {STAGES[first['stage']]}{ending}", first["stage"] != "before-models")
    for stage, words in STAGES.items():
        if made := [plan for plan in amendments if plan["stage"] == stage]:
            editorial = sum(plan["editorial"] for plan in made)
            note = f" ({editorial:,} editorial)" if editorial else ""
            is_caveat = stage == "after-test" or (stage == "after-results" and editorial < len(made))
            yield Point(f"It had {counted(len(made), 'amendment')} {words}{note}.", is_caveat)
    for plan in record.late_amendments:
        yield Point(f"No score belongs to plan version {plan['version']}, which spent the test.", True)


_ASKED_FOR = {"predictors": "its predictors", "score": "its score", "labels": "its labels"}


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def _accesses(record: Record) -> Iterator[Point]:
    counts = record.counts
    granted = {scope: counts[f"granted {scope}"] for scope in _ASKED_FOR}
    if record.states or counts["refused"]:
        purposes = ", ".join(f"{_times(count)} for {_ASKED_FOR[scope]}" for scope, count in granted.items() if count)
        refusals = counted(counts["refused"], "request was", "requests were") if counts["refused"] else "no request was"
        opened = f"was opened {purposes}" if purposes else "has not been opened"
        yield Point(f"The test {opened}; {refusals} refused.")
    if columns := counts["granted columns"]:
        yield Point(f"Further columns were made visible on sealed rows {_times(columns)}.", True)
    if record.states:
        decisions = counts["decisions"]
        subject = counted(decisions, "decision") if decisions else "No decision"
        yield Point(f"{subject} to exclude or correct data touched test rows.", decisions > 0)


def about_runs(record: Record) -> Iterator[Point]:
    if runs := record.counts["runs"]:
        yield Point(f"Development took {counted(runs, 'run')}, {record.counts['exploratory'] or 'none'} exploratory.")


def _reuse(record: Record) -> Iterator[Point]:
    for finding in dict.fromkeys(found["finding"] for found in record.reuse):
        yield Point(f"Reuse detected: {finding}.", True)
    if record.states and not record.reuse:
        yield Point("No reuse detected in the test rows.")
    if record.counts["copied after opening"]:
        yield Point("This experiment was copied from one whose final test had been opened.", True)


def _people(record: Record) -> Iterator[Point]:
    if record.counts["self-review"]:
        yield Point(f"Self-review was used for {counted(record.counts['self-review'], 'approval')}.", True)
    elif record.plans:
        yield Point("Every approval came from a second person.")
    if record.label_uploaders & record.analysts:
        yield Point("An owner or analyst uploaded the test labels, and may have kept the file.", True)
    elif record.label_uploaders:
        yield Point("No owner or analyst uploaded a file with the test labels in it.")


def _upkeep(record: Record) -> Iterator[Point]:
    if restores := record.counts["installation.restored"]:
        yield Point(f"The server was restored from a backup {_times(restores)}, so entries may be lost.", True)
