from django.urls import include, path

from registry.reviews import api

app_name = "reviews"

within = [
    path("", api.Proposals.as_view(), name="proposals"),
    path("<uuid:proposal_id>/", api.ProposalDetail.as_view(), name="proposal"),
    path("<uuid:proposal_id>/reviews/", api.Reviews.as_view(), name="reviews"),
    path("<uuid:proposal_id>/withdraw/", api.Withdrawal.as_view(), name="withdraw"),
    path("<uuid:proposal_id>/comments/", api.ProposalComments.as_view(), name="comments"),
]

urlpatterns = [
    path("inbox/", api.Inbox.as_view(), name="inbox"),
    path("experiments/<uuid:experiment_id>/proposals/", include(within)),
]
