from django.urls import include, path

from registry.reviews import views

app_name = "reviews"

within = [
    path("", views.proposals, name="proposals"),
    path("<uuid:proposal_id>/", views.proposal, name="proposal"),
    path("<uuid:proposal_id>/withdraw/", views.withdraw, name="withdraw"),
    path("<uuid:proposal_id>/comments/", views.comment, name="comment"),
]

urlpatterns = [
    path("inbox/", views.inbox, name="inbox"),
    path("experiments/<uuid:experiment_id>/proposals/", include(within)),
]
