import json
import re

import pytest

from tests.stages.plans import freeze, ready
from tests.stages.runs import run_candidate
from tests.team import as_file, plots, work


def out_of_fold(error=1.0):
    rows = [row for row in plots() if row["fold"]]
    return [{"observation_id": row["observation_id"], "prediction": row["target"] + error} for row in reversed(rows)]


def send(team, rows, **more):
    data = {"predictions": as_file(rows), "name": "xgboost"} | more
    return team.api().post(team.url("api:runs:predictions"), data, format="multipart")


def test_uploaded_predictions_are_matched_by_id_and_keep_their_provenance(team):
    freeze(team, candidates=["XGBoost"])
    answer = send(
        team, out_of_fold(), settings=json.dumps({"eta": 0.1}), libraries='{"xgboost": "3"}', git_commit="ab1"
    )
    work()
    run = team.api("viewer").get(team.url("api:runs:run", answer.json()["number"])).json()
    assert (answer.status_code, run["exploratory"], run["scores"]["mae"]["mean"]) == (202, False, pytest.approx(1))
    assert (run["workflow"]["parameters"], run["provenance"]["libraries"]) == ({"eta": 0.1}, {"xgboost": "3"})
    assert "residuals" not in run["summary"]
    assert "not known" in team.pages().get(team.url("runs:run", 1)).text


def test_a_bad_file_is_refused_with_every_reason_and_is_no_run(team):
    ready(team)
    sealed = next({"observation_id": row["observation_id"], "prediction": 1} for row in plots() if not row["fold"])
    answer = send(team, [sealed, *out_of_fold()[1:], out_of_fold()[5]])
    reasons = " ".join(answer.json()["reasons"])
    assert [text in reasons for text in ("sealed row", "repeated", "no prediction for 1 of the 90")] == [True] * 3
    assert send(team, out_of_fold(), settings='{"eta": NaN}').status_code == answer.status_code == 400
    assert not team.experiment.runs.exists()


def test_the_upload_page_keeps_what_was_typed_when_it_refuses(team):
    ready(team)
    pages, typed = team.pages(), {"name": "My net", "settings": "layers=(8, 4), rate=0.1"}
    refused = pages.post(team.url("runs:upload"), {"predictions": as_file(out_of_fold()[1:]), **typed}).text
    assert "no prediction for 1 of" in refused
    assert 'value="My net"' in refused
    pages.post(team.url("runs:upload"), {"predictions": as_file(out_of_fold()), **typed})
    assert team.experiment.runs.get().workflow.parameters == {"layers": "(8, 4)", "rate": "0.1"}


def test_the_api_starts_a_run_from_the_options_that_it_offers(team):
    freeze(team, budget=3)
    api = team.api()
    options = api.get(team.url("api:runs:options")).json()
    assert (options["budget"], "tree" in [model["key"] for model in options["models"]]) == (3, True)
    refused = api.post(team.url("api:runs:runs"), {"model": "tree", "parameters": {"max_depth": 0}})
    assert (refused.status_code, refused.json()["setting"]) == (400, "max_depth")
    started = api.post(team.url("api:runs:runs"), {"model": "tree", "parameters": {"max_depth": 2}}).json()
    work()
    assert api.get(started["job"]).json()["state"] == "done"
    assert api.get(team.url("api:runs:runs")).json()["results"][0]["workflow"]["parameters"]["max_depth"] == 2


def test_the_comparison_says_when_a_gain_is_noise_and_needs_no_more_queries_for_more_runs(
    team, django_assert_max_num_queries
):
    freeze(team, candidates=["linear"], budget=9, metric="mae")
    pages = team.pages()
    pages.post(team.url("runs:planned"))
    work()
    with django_assert_max_num_queries(40) as first:
        pages.get(team.url("runs:runs"))
    queries = len(first)
    pages.post(team.url("runs:new") + "?model=median")
    pages.post(team.url("runs:new") + "?model=tree", {"max_depth": 3})
    work()
    with django_assert_max_num_queries(queries):
        text = pages.get(team.url("runs:runs")).text
    for expected in ("Within the noise", "Better", "Exploratory", "Confirmatory", "3 of 9", "max_depth: 3"):
        assert expected in text


def test_a_viewer_sees_scores_but_no_residuals(team):
    ready(team)
    url = run_candidate(team).get_absolute_url()
    analyst, viewer = (team.pages(who).get(url).text for who in ("analyst", "viewer"))
    assert ("Residuals" in analyst, "Residuals" in viewer, "mean over folds" in viewer) == (True, False, True)
    assert team.pages("viewer").post(team.url("runs:ladder"), {"model": "linear"}).status_code == 403


def test_pages_say_what_comes_first(team):
    for name in ("runs:runs", "runs:ladder"):
        assert "Runs need a table" in team.pages().get(team.url(name)).text


def test_a_page_leaves_each_chart_to_a_request_of_its_own(team):
    freeze(team)
    url = team.url("runs:run", run_candidate(team).number)
    first, *_ = waiting = re.findall(r'id="(chart-\w+)" class="undrawn"', team.pages().get(url).text)
    drawn = team.pages().get(url, headers={"HX-Request": "true", "HX-Trigger": first}).text
    assert len(waiting) > 1
    assert (drawn.count("<svg"), f'id="{first}"><svg' in drawn) == (1, True)
