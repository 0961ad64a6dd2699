from django.urls import include, path

from audit import api

app_name = "audit"

within = [
    path("", api.LatestAudit.as_view(), name="audit"),
    path("history/", api.History.as_view(), name="history"),
    path("profile/", api.Profile.as_view(), name="profile"),
    path("<int:audit_number>/findings/<int:number>/acceptance/", api.Acceptances.as_view(), name="acceptance"),
]

urlpatterns = [path("experiments/<uuid:experiment_id>/audit/", include(within))]
