"""Comparing each final test with the rows that its team could have seen, and recording what they share."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from django.db import transaction

from registry.core.arrays import from_numpy
from registry.core.table import Side
from registry.experiments.acting import Event
from registry.experiments.models import Experiment
from registry.ledger import chain
from registry.release.models import Comparison, FinalResult
from registry.release.reuse.batches import Batch, batches
from registry.seal.models import State
from registry.seal.rounds import ADVANCED
lazy from registry.release.reuse.matching import FEW_ROWS, few_rows_in_common, rows_in_common

DETECTED = Event("reuse.detected", "found that {finding}")


def detect(experiment: Experiment) -> None:
    """Make every comparison that involves this experiment and has not been made. Safe to repeat."""
    for test, seen in _pairs(experiment):
        key = {"pair": f"{test.name} {seen.name}", "versions": f"{test.version.id} {seen.version.id}"}
        if not _is_settled(key):
            _record(test, seen, key, *_compare(test, seen))


def _pairs(experiment: Experiment) -> Iterator[tuple[Batch, Batch]]:
    own = batches(experiment)
    # Memberships are never removed, so this finds whoever once belonged.
    related = Experiment.objects.filter(memberships__user__memberships__experiment=experiment).distinct()
    others = [batch for other in related.exclude(id=experiment.id) for batch in batches(other)]
    for test, seen in (*product(own, own + others), *product(others, own)):
        if test.is_test and seen.is_exposed and not _belong_together(test, seen):
            yield test, seen


def _belong_together(test: Batch, seen: Batch) -> bool:
    """Parts of one test; or the two sides of one reservation, which it is for the audit to compare."""
    return test.placement == seen.placement or (seen.side == Side.TEST and test.placement.round == seen.placement.round)


def _is_settled(key: dict[str, str]) -> bool:
    made = Comparison.objects.filter(pair=key["pair"]).values_list("versions", "matches")
    return any(matches or versions == key["versions"] for versions, matches in made)


def _compare(test: Batch, seen: Batch) -> tuple[int, str]:
    """How many test rows were seen, and what shows it."""
    if from_one_file := int(np.isin(test.origins(), seen.origins()).sum()):
        return from_one_file, "source checksum"
    (ours, in_test), (theirs, in_seen) = test.predictors(), seen.predictors()
    matches = rows_in_common(ours.filter(from_numpy(in_test)), theirs.filter(from_numpy(in_seen)))
    # Two versions of one experiment's table are copies of each other anyway.
    if not matches and test.experiment != seen.experiment and min(in_test.sum(), in_seen.sum()) < FEW_ROWS:
        matches = few_rows_in_common(ours, theirs, in_test, in_seen)
    return matches, "predictors"


def _record(test: Batch, seen: Batch, key: dict[str, str], matches: int, by: str) -> None:
    with transaction.atomic():
        # Always in one order, so that two experiments that find each other cannot deadlock.
        for experiment_id in sorted({test.experiment.id, seen.experiment.id}):
            chain.lock(experiment_id)
        if not _is_settled(key):
            Comparison.objects.create(experiment=test.experiment, matches=matches, **key)
            if matches:
                _tell_both(test, seen, matches, by)


def _tell_both(test: Batch, seen: Batch, rows: int, by: str) -> None:
    """Neither entry names the other experiment."""
    round, elsewhere = test.placement.round, test.experiment != seen.experiment
    was = "development data" if seen.side == Side.DEVELOPMENT else "released"
    where = "in another experiment" if elsewhere else "earlier in this experiment"
    facts: dict[str, Any] = {"rows": rows, "by": by, "exposure": was, "elsewhere": elsewhere}
    after_score = _exposed_after_score(test, seen)
    finding = f"{rows:,} rows of the final test of round {round.number} were {was} {where}"
    if after_score:
        finding = f"{finding.replace('earlier in', 'in')}, after its score"
    DETECTED.record(
        test.experiment, None, side="test", round=round.number, after_score=after_score, finding=finding, **facts
    )
    if elsewhere:
        finding = f"{rows:,} rows that were {was} here are in the final test of another experiment"
        DETECTED.record(seen.experiment, None, side="exposed", finding=finding, **facts)


def _exposed_after_score(test: Batch, seen: Batch) -> bool:
    """Whether the other rows were first seen after this test's result was stored, and so cannot have shaped it."""
    exposed_at = seen.version.created_at
    if seen.side == Side.TEST:
        moves = chain.entries(seen.experiment.id).filter(kind=ADVANCED.kind, facts__round=seen.placement.round.number)
        exposed_at = moves.exclude(facts__state=State.SEALED)[0].at
    return FinalResult.objects.filter(round=test.placement.round, created_at__lt=exposed_at).exists()
