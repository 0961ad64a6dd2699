from django.urls import path

from foldlock.operations import health
from registry.ledger.views import published_key

urlpatterns = [
    path("healthz", health.alive, name="healthz"),
    path("readyz", health.ready, name="readyz"),
    path(".well-known/foldlock-key", published_key, name="published-key"),
]
