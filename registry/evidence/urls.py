from django.urls import path

from registry.evidence.views import evidence, onward, overview, public

app_name = "evidence"
EXPERIMENT = "experiments/<uuid:experiment_id>/"
EVIDENCE = f"{EXPERIMENT}evidence/"
SHARED = "registrations/<slug:key>/"

urlpatterns = [
    path("", overview.experiments, name="experiments"),
    path(EXPERIMENT, overview.home, name="home"),
    path(f"{EXPERIMENT}next/", onward.onward, name="next"),
    path(f"{EXPERIMENT}history/", overview.history, name="history"),
    path(f"{EXPERIMENT}copy/", evidence.copy, name="copy"),
    path(EVIDENCE, evidence.evidence, name="evidence"),
    path(f"{EVIDENCE}report/", evidence.report, name="report"),
    path(f"{EVIDENCE}packages/<slug:variant>/", evidence.package, name="package"),
    path(f"{EVIDENCE}links/", evidence.make_link, name="make-link"),
    path(f"{EVIDENCE}links/<uuid:link_id>/revoke/", evidence.revoke_link, name="revoke-link"),
    path(f"{EVIDENCE}publish/", evidence.publish, name="publish"),
    path(f"{EVIDENCE}call-off/", evidence.call_off, name="call-off"),
    path(f"{EVIDENCE}withdraw/", evidence.withdraw, name="withdraw"),
    path(SHARED, public.shared, name="shared"),
    path(f"{SHARED}report/", public.report, name="shared-report"),
    path(f"{SHARED}prepare/", public.prepare, name="shared-prepare"),
    path(f"{SHARED}package/", public.package, name="shared-package"),
]
