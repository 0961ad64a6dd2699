from django.urls import include, path

from registry.experiments.api import experiments, people

app_name = "experiments"

within = [
    path("", experiments.ExperimentDetail.as_view(), name="experiment"),
    path("reasons/", experiments.Reasons.as_view(), name="reasons"),
    path("task-card/", experiments.TaskCardDetail.as_view(), name="task-card"),
    path("task-card/versions/", experiments.TaskCardVersions.as_view(), name="task-card-versions"),
    path("target-contract/", experiments.ContractDetail.as_view(), name="contract"),
    path("target-contract/versions/", experiments.ContractVersions.as_view(), name="contract-versions"),
    path("members/", people.Members.as_view(), name="members"),
    path("members/<uuid:user_id>/", people.Member.as_view(), name="member"),
    path("invitations/", people.Invitations.as_view(), name="invitations"),
    path("invitations/<uuid:invitation_id>/", people.InvitationDetail.as_view(), name="invitation"),
    path("jobs/", experiments.Jobs.as_view(), name="jobs"),
    path("jobs/<uuid:job_id>/", experiments.JobDetail.as_view(), name="job"),
    path("jobs/<uuid:job_id>/cancel/", experiments.CancelJob.as_view(), name="cancel-job"),
    path("jobs/<uuid:job_id>/retry/", experiments.RetryJob.as_view(), name="retry-job"),
]

urlpatterns = [
    path("experiments/", experiments.Experiments.as_view(), name="experiments"),
    path("experiments/<uuid:experiment_id>/", include(within)),
    path("join/<slug:secret>/", people.Join.as_view(), name="join"),
    path("account/", people.Account.as_view(), name="account"),
    path("tokens/", people.Tokens.as_view(), name="tokens"),
    path("tokens/<uuid:token_id>/", people.Token.as_view(), name="token"),
]
