from registry.experiments.actions import configure
from registry.release.standing import Standing
from registry.release.steps import release_step
from tests.stages.plans import freeze
from tests.stages.release import approve_release, guesses
from tests.stages.runs import run_candidate
from tests.team import as_file, plots, work


def test_someone_alone_goes_from_the_best_run_to_a_result_without_typing(team):
    freeze(team, candidates=["linear"])
    run_candidate(team)
    configure(**team.by("owner"), self_review=True)
    client = team.pages("owner")
    proposed = client.get(team.url("release:request")).context["form"].initial
    check = client.post(team.url("release:request"), proposed, follow=True)
    assert "This cannot be undone" in check.text
    assert Standing(team.experiment).round.state == "sealed"
    client.post(team.url("release:release"), {"scope": "score"})
    work()
    step = release_step(team.experiment)
    assert (step.blockers, step.summary in team.pages("viewer").get(team.url("release:final-test")).text) == ([], True)


def test_a_refused_request_keeps_what_was_typed(team):
    freeze(team)
    typed = {"choice": "linear", "reason": "<b>My reason</b>", "settings": "depth=3"}
    page = team.pages().post(team.url("release:request"), typed).text
    assert "has no parameter “depth”" in page
    assert "&lt;b&gt;My reason" in page


def test_the_page_for_a_file_never_falls_back_on_a_refit(team):
    approve_release(team)
    sent = team.pages().get(team.url("release:check"), {"scope": "score", "file": ""}).context["form"].initial
    assert "Choose the file" in team.pages().post(team.url("release:release"), sent).text
    assert Standing(team.experiment).submission is None


def test_the_buttons_send_predictors_and_name_what_is_wrong_with_a_file(team):
    request = approve_release(team, model="XGBoost")
    client, url = team.pages(), team.url("release:release")
    assert client.post(url, {"scope": "predictors"}).getvalue().startswith(b"observation_id,ndvi,slope,soil\n")
    refused = client.post(url, {"scope": "score", "predictions": as_file(guesses(plots())[2:])})
    assert (refused.status_code, "no prediction for 2 of the 30" in refused.text) == (400, True)
    assert "XGBoost" in team.pages("viewer").get(request.get_absolute_url()).text
