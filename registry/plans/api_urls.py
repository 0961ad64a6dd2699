from django.urls import path

from registry.plans import api

app_name = "plans"
PLAN = "experiments/<uuid:experiment_id>/plan/"

urlpatterns = [
    path(PLAN, api.Plan.as_view(), name="plan"),
    path(f"{PLAN}draft/", api.Draft.as_view(), name="draft"),
    path(f"{PLAN}drafts/", api.Drafts.as_view(), name="drafts"),
    path(f"{PLAN}submit/", api.Submission.as_view(), name="submit"),
    path(f"{PLAN}compare/", api.Comparison.as_view(), name="compare"),
    path(f"{PLAN}versions/", api.Versions.as_view(), name="versions"),
    path(f"{PLAN}versions/<int:number>/", api.VersionDetail.as_view(), name="version"),
    path(f"{PLAN}versions/<int:number>/markdown/", api.Markdown.as_view(), name="markdown"),
]
