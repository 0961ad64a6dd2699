from django.urls import include, path

from registry.release import api

app_name = "release"

within = [
    path("in-use/", api.InUse.as_view(), name="in-use"),
    path("final-test/", api.FinalTest.as_view(), name="final-test"),
    path("final-test/requests/", api.ReleaseRequests.as_view(), name="request"),
    path("final-test/label-requests/", api.LabelsRequests.as_view(), name="request-labels"),
    path("final-test/release/", api.Release.as_view(), name="release"),
    path("final-test/accesses/", api.Accesses.as_view(), name="accesses"),
    path("receipts/", api.Receipts.as_view(), name="receipts"),
    path("receipts/<int:number>/", api.Receipt.as_view(), name="receipt"),
]

urlpatterns = [path("experiments/<uuid:experiment_id>/", include(within))]
