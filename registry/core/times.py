"""In arrays, a time is a number of microseconds since 1970."""

from datetime import UTC, datetime, timedelta

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)
MICROSECONDS_PER_DAY = 86_400_000_000


def as_datetime(microseconds: float) -> datetime:
    return EPOCH + int(microseconds) * MICROSECOND
