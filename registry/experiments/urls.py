from django.urls import include, path

from registry.experiments.views import account, documents, jobs, people

app_name = "experiments"

within = [
    path("task/", documents.task_card, name="task-card"),
    path("target/", documents.contract, name="contract"),
    path("settings/", people.settings, name="settings"),
    path("people/", people.people, name="people"),
    path("people/<uuid:user_id>/role/", people.change_role, name="change-role"),
    path("people/<uuid:user_id>/remove/", people.remove, name="remove"),
    path("invitations/", people.invite, name="invite"),
    path("invitations/<uuid:invitation_id>/revoke/", people.revoke_invitation, name="revoke-invitation"),
    path("jobs/<uuid:job_id>/", jobs.job, name="job"),
    path("jobs/<uuid:job_id>/cancel/", jobs.cancel, name="cancel-job"),
    path("jobs/<uuid:job_id>/retry/", jobs.retry, name="retry-job"),
]

urlpatterns = [
    path("experiments/new/", documents.new, name="new"),
    path("experiments/<uuid:experiment_id>/", include(within)),
    path("join/<slug:secret>/", people.join, name="join"),
    path("welcome/<slug:secret>/", account.welcome, name="welcome"),
    path("account/", account.account, name="account"),
    path("account/preferences/", account.preferences, name="preferences"),
    path("account/tokens/<uuid:token_id>/revoke/", account.revoke_token, name="revoke-token"),
]
