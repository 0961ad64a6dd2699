from django.urls import path

from registry.plans import views

app_name = "plans"
PLAN = "experiments/<uuid:experiment_id>/plan/"

urlpatterns = [
    path(PLAN, views.plan, name="plan"),
    path(f"{PLAN}edit/", views.edit, name="edit"),
    path(f"{PLAN}check/", views.check, name="check"),
    path(f"{PLAN}compare/", views.compare, name="compare"),
    path(f"{PLAN}versions/<int:number>/", views.version, name="version"),
    path(f"{PLAN}versions/<int:number>/markdown/", views.markdown, name="markdown"),
]
