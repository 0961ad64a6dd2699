from django.urls import path

from registry.evidence.views import overview

app_name = "evidence"
EXPERIMENT = "experiments/<uuid:experiment_id>/"

urlpatterns = [
    path("", overview.experiments, name="experiments"),
    path(EXPERIMENT, overview.home, name="home"),
    path(f"{EXPERIMENT}history/", overview.history, name="history"),
]
