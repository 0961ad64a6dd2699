"""The Celery application."""

from celery import Celery

app = Celery("foldlock")
app.config_from_object("django.conf:settings", namespace="CELERY")
# The current application is remembered per thread, and requests are served on many.
app.set_default()
