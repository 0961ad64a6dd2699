from django.urls import path

from registry.evidence.api import evidence, overview, public

app_name = "evidence"
EXPERIMENT = "experiments/<uuid:experiment_id>/"
EVIDENCE = f"{EXPERIMENT}evidence/"
SHARED = "registrations/<slug:key>/"

urlpatterns = [
    path(f"{EXPERIMENT}steps/", overview.Steps.as_view(), name="steps"),
    path(f"{EXPERIMENT}verdict/", overview.VerdictDetail.as_view(), name="verdict"),
    path(f"{EXPERIMENT}history/", overview.History.as_view(), name="history"),
    path(f"{EXPERIMENT}checkpoint/", overview.Checkpoint.as_view(), name="checkpoint"),
    path(f"{EXPERIMENT}copies/", overview.Copies.as_view(), name="copies"),
    path(EVIDENCE, evidence.Packages.as_view(), name="package"),
    path(f"{EVIDENCE}report/", evidence.Report.as_view(), name="report"),
    path(f"{EVIDENCE}links/", evidence.Links.as_view(), name="links"),
    path(f"{EVIDENCE}links/<uuid:link_id>/", evidence.LinkDetail.as_view(), name="link"),
    path(f"{EVIDENCE}publication/", evidence.PublicationDetail.as_view(), name="publication"),
    path(f"{EVIDENCE}withdrawal/", evidence.WithdrawalDetail.as_view(), name="withdrawal"),
    path(SHARED, public.Shared.as_view(), name="shared"),
    path(f"{SHARED}package/", public.SharedPackage.as_view(), name="shared-package"),
]
