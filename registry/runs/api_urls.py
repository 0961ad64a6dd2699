from django.urls import path

from registry.runs import api

app_name = "runs"

RUNS = "experiments/<uuid:experiment_id>/runs/"

urlpatterns = [
    path(RUNS, api.Runs.as_view(), name="runs"),
    path(RUNS + "options/", api.Options.as_view(), name="options"),
    path(RUNS + "planned/", api.PlannedRuns.as_view(), name="planned"),
    path(RUNS + "predictions/", api.Predictions.as_view(), name="predictions"),
    path(RUNS + "ladder/", api.Ladders.as_view(), name="ladder"),
    path(RUNS + "<int:number>/", api.OneRun.as_view(), name="run"),
]
