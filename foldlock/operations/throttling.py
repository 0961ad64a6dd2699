"""The limit on API calls."""

from time import time

from django.conf import settings
from django.core.cache import cache
from redis import RedisError
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle


class CallsPerMinute(BaseThrottle):
    """One counter for each caller and minute. DRF's own keep a list of times, and lose calls that overlap."""

    def allow_request(self, request: Request, view: object) -> bool:
        caller = request.user.pk or request.META["REMOTE_ADDR"]
        counter = f"calls:{caller}:{time() // 60:.0f}"
        try:
            cache.add(counter, 0, timeout=120)
            return cache.incr(counter) <= settings.API_CALLS_PER_MINUTE
        except RedisError, ValueError:
            # This limit only shares the server out, so work goes on while Redis is away or has lost the counter.
            return True

    def wait(self) -> float:
        return 60 - time() % 60
