from django.urls import include, path

from audit import views

app_name = "audit"

within = [
    path("", views.findings, name="findings"),
    path("again/", views.again, name="again"),
    path("history.csv", views.export, name="export"),
    path("profile/", views.profile, name="profile"),
    path("<int:audit_number>/findings/<int:number>/", views.finding, name="finding"),
    path("<int:audit_number>/figures/<int:position>/", views.figure, name="figure"),
]

urlpatterns = [path("experiments/<uuid:experiment_id>/audit/", include(within))]
