"""Pages of scores explain their terms, and say only what is true at that stage."""

from registry.runs import views
from registry.runs.actions import start_run
from tests.stages import release
from tests.stages.evidence import share
from tests.stages.folds import save_folds
from tests.stages.plans import freeze, ready
from tests.stages.runs import run_candidate


def text_of(team, name, *args):
    return team.pages().get(team.url(name, *args)).text


def test_after_the_test_is_scored_each_page_explains_it_and_none_calls_it_sealed(team, client):
    freeze(team)
    run_candidate(team)
    before = text_of(team, "runs:runs")
    release.score(team)
    after = text_of(team, "runs:runs")
    assert "stays sealed" in before
    assert "± their standard deviation" in before
    assert "stays sealed" not in after
    assert "See how the final test ended" in after
    shared = client.get(f"/registrations/{share(team)}/").text
    for page in (after, text_of(team, "release:final-test"), text_of(team, "evidence:report"), shared):
        assert "how far a prediction is from the truth, on average. Lower is better." in page
        assert "Always the mean of the training rows." in page


def test_one_fold_has_no_standard_deviation(team):
    ready(team)
    save_folds(team, strategy="holdout")
    run_candidate(team)
    assert "standard deviation" not in text_of(team, "runs:runs")


def test_a_waiting_run_is_badged_as_queued(team):
    freeze(team)
    start_run(**team.by(), model="linear")
    page = text_of(team, "runs:runs")
    assert '<span class="tag busy">Queued</span>' in page
    assert "No result" not in page


def test_a_model_that_predicts_one_value_gets_a_warning(team, monkeypatch):
    ready(team)
    run = run_candidate(team)
    assert "too small" not in text_of(team, "runs:run", run.number)
    monkeypatch.setattr(views, "summary_of", lambda run, with_rows: run.result.summary | {"constant": True})
    assert "too small" in text_of(team, "runs:run", run.number)
