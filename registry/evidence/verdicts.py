"""An experiment's verdict. Entries never change, so the totals so far are kept and only newer entries are read."""

from django.core.cache import caches

from registry.core.verdict import Record, Verdict
from registry.experiments.models import Experiment
from registry.ledger.chain import entries


def verdict_of(experiment: Experiment, entry: int | None = None) -> Verdict:
    return record_of(experiment, entry).verdict()


def record_of(experiment: Experiment, entry: int | None = None) -> Record:
    """The totals as of this entry, or else the latest."""
    ledger = entries(experiment.id).filter(number__lte=entry) if entry else entries(experiment.id)
    cache, key = caches["results"], f"verdict:{experiment.id}"
    record: Record | None = cache.get(key)
    # After a restore from backup, the kept totals may belong to a history that is no longer this one.
    if not (record and ledger.filter(number=record.entry, hash=record.hash).exists()):
        record = Record()
    for row in ledger.filter(number__gt=record.entry).values_list("number", "hash", "kind", "facts").iterator():
        record.add(*row)
    if not entry:
        cache.set(key, record, timeout=None)
    return record
