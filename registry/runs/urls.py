from django.urls import path

from registry.runs import views

app_name = "runs"

RUNS = "experiments/<uuid:experiment_id>/runs/"

urlpatterns = [
    path(RUNS, views.runs, name="runs"),
    path(RUNS + "new/", views.new, name="new"),
    path(RUNS + "planned/", views.planned, name="planned"),
    path(RUNS + "predictions/", views.upload, name="upload"),
    path(RUNS + "ladder/", views.ladder, name="ladder"),
    path(RUNS + "<int:number>/", views.run, name="run"),
]
