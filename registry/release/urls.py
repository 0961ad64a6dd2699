from django.urls import include, path

from registry.release.views import asking, reading, taking

app_name = "release"

within = [
    path("final-test/", reading.final_test, name="final-test"),
    path("final-test/request/", asking.request_release, name="request"),
    path("final-test/request-labels/", asking.request_labels, name="request-labels"),
    path("final-test/check/", taking.check, name="check"),
    path("final-test/release/", taking.take, name="release"),
    path("final-test/accesses/", reading.accesses, name="accesses"),
    path("receipts/", reading.receipts, name="receipts"),
    path("receipts/<int:number>/", reading.receipt, name="receipt"),
]

urlpatterns = [path("experiments/<uuid:experiment_id>/", include(within))]
