"""Kapoor and Narayanan's eight types of leakage, each answered from what was recorded."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from audit.checks import CHECKS
from registry.core.claims import Claim
from registry.core.phrases import counted
from registry.core.verdict import Point, Record


class Answer(NamedTuple):
    code: str
    name: str
    points: list[Point]


@dataclass(frozen=True)
class Sheet:
    #: A plan's parts. The audit among them may be a later one, which saw a test supplied since.
    parts: Mapping[str, Any]
    record: Record
    #: Whether any prediction on record came from a model fitted outside Foldlock.
    fitted_elsewhere: bool

    def answers(self) -> list[Answer]:
        types = [
            ("L1.1", "No test set", self._test_set()),
            ("L1.2", "Preprocessing on training and test rows together", self._preprocessing()),
            ("L1.3", "Features selected on training and test rows together", self._selection()),
            ("L1.4", "Duplicates", self._checks("duplicate-id", "duplicate-rows", "near-duplicates")),
            ("L2", "Illegitimate features", self._features()),
            ("L3.1", "Temporal leakage", self._time()),
            ("L3.2", "Training and test rows not independent", self._independence()),
            ("L3.3", "Sampling bias in the test set", self._sampling()),
        ]
        return [Answer(code, name, list(points)) for code, name, points in types]

    @property
    def _claim(self) -> Claim:
        return Claim(self.parts["task_card"]["content"]["claim"])

    def _test_set(self) -> Iterator[Point]:
        number, record = self.parts["final_test"]["round"], self.record
        state = record.states[number]
        yield Point(f"The final test of round {number} is {state}.", state in ("promised", "spent"))
        if number > 1:
            yield Point(f"It follows {counted(number - 1, 'earlier test')}.", True)
        if record.is_reused:
            yield Point("Its independence is in doubt: reuse of test rows was detected.", True)

    def _preprocessing(self) -> Iterator[Point]:
        yield Point("Foldlock's own models learn every step from training rows alone.")
        if self.fitted_elsewhere:
            yield Point("Some predictions came from a model fitted elsewhere, which Foldlock could not observe.", True)
        yield from self._checks("fitted-before-split")

    def _selection(self) -> Iterator[Point]:
        yield Point(
            "The feature sets were frozen in the plan, and Foldlock computed its screening on development rows."
        )
        if self.record.late_amendments:
            yield Point("The plan was amended after its test was opened.", True)
        if self.record.label_uploaders & self.record.analysts:
            yield Point("An owner or analyst had the test labels before uploading them.", True)

    def _features(self) -> Iterator[Point]:
        entries = self.parts["register"]["entries"]
        barred = sum(entry["eligibility_status"] in ("blocked", "rejected") for entry in entries)
        yield Point(
            "The team declared every predictor in use to be available at prediction time. "
            f"Of {len(entries):,} registered, it blocked or rejected {barred or 'none'}."
        )
        yield from self._checks(
            "ineligible-predictor",
            "target-copy",
            "target-formula",
            "target-proxy",
            "missingness-reveals-target",
            "identifier-as-predictor",
        )

    def _time(self) -> Iterator[Point]:
        if self._claim != Claim.FUTURE:
            yield Point("The claim is not about a later period, so the score says nothing about forecasting.")
        yield from self._checks("future-in-training", "label-after-cutoff", "predictor-timing")

    def _independence(self) -> Iterator[Point]:
        yield Point(f"The claim is about {self._claim.subject}.")
        yield from self._checks("unit-crosses-split", "too-close", "undeclared-group", "ignored-autocorrelation")

    def _sampling(self) -> Iterator[Point]:
        strategy, domain = self.parts["final_test"]["design"]["strategy"], self.parts["task_card"]["content"]["domain"]
        by_hand = strategy in ("imported", "upload", "later")
        yield Point(
            "The team chose the test's rows." if by_hand else f"The test was drawn by the “{strategy}” strategy."
        )
        yield Point(f"The stated domain is: {domain}" if domain else "No prediction domain was stated.")
        yield Point("No check can show that the test represents the cases met in use.", True)
        if decisions := self.record.counts["decisions"]:
            yield Point(f"{counted(decisions, 'decision')} touched test rows.", True)
        yield from self._checks("selective-exclusion", "missingness-shift")

    def _checks(self, *names: str) -> Iterator[Point]:
        audit = self.parts["audit"]
        outcomes = {
            "Found, and not repaired": audit["error"],
            "Raised as a warning": audit["warning"],
            "Noted": audit["note"],
            "Looked for and not found": audit["passed"],
        }
        unchecked = set(names).difference(*outcomes.values())
        for outcome, checks in (outcomes | {"Not checked": unchecked}).items():
            if titles := [CHECKS[name].title.lower().replace(" id ", " ID ") for name in names if name in checks]:
                is_caveat = outcome.startswith(("Found", "Raised")) or unchecked == set(names)
                yield Point(f"{outcome}: {'; '.join(titles)}.", is_caveat)
