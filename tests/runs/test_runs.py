import json

import pytest
from django.db import IntegrityError, transaction

from registry.core.errors import InputError
from registry.experiments import actions as documents
from registry.experiments.jobs import cancel_job
from registry.experiments.refusals import Blocked, Forbidden
from registry.jobs import leases, running
from registry.jobs.models import Job
from registry.ledger.chain import entries
from registry.release.requesting import request_release
from registry.runs import actions, fitting, standing
from registry.runs.basis import Basis
from registry.runs.exports import runs_json
from registry.runs.models import Result
from registry.runs.steps import runs_step
from tests.stages.plans import amend, freeze, ready
from tests.stages.runs import run_candidate
from tests.team import plots, work


def departures(run):
    return [each.value for each in run.all_departures]


def test_a_planned_run_is_confirmatory_and_beats_the_mean_on_development_rows_only(team):
    plan = freeze(team, candidates=["linear"], baseline="mean", metric="mae", subgroups=["site"])
    run = run_candidate(team)
    compared = run.result.summary["comparison"]
    assert (compared["rows"], compared["resampling"]["units"], compared["resampling"]["count"]) == (90, "groups", 30)
    assert (run.result.headline["mae"]["verdict"], len(compared["subgroups"][0]["groups"])) == ("better", 5)
    facts = entries(team.experiment.id).get(kind="run.recorded").facts
    assert (facts["run"], facts["exploratory"], facts["plan_version"]) == (1, False, plan.number)


def test_each_way_of_leaving_the_plan_is_named(team):
    ready(team)
    assert departures(run_candidate(team)) == ["before-freeze"]
    freeze(team, candidates=["linear"], budget=6)
    assert departures(run_candidate(team, "tree")) == ["unplanned-model"]
    assert departures(run_candidate(team, features=["NDVI"])) == ["unplanned-features"]
    assert departures(run_candidate(team, features=["site"])) == ["unplanned-features", "ineligible-predictor"]
    assert departures(run_candidate(team, seed=7)) == ["unplanned-seed"]
    assert departures(run_candidate(team, parameters={"alpha": 2})) == []
    assert departures(run_candidate(team)) == ["over-budget"]


def test_a_cancelled_run_has_no_result_and_uses_no_budget(team):
    plan = freeze(team, candidates=["linear"], budget=1)
    cancel_job(**team.by(), job_id=actions.start_run(**team.by(), model="linear").job_id)
    assert not run_candidate(team).exploratory
    assert standing.budget(team.experiment, plan) == standing.Budget(1, 1)
    assert [run["state"] for run in runs_json(team.experiment)] == ["failed", "done"]


def test_the_plan_is_run_once_within_its_budget_and_its_baseline_is_free(team):
    freeze(team, candidates=["linear", "tree", "random-forest", "XGBoost"], baseline="median", budget=2)
    assert runs_step(team.experiment).blockers
    assert [run.workflow.model for run in actions.start_planned_runs(**team.by())] == ["median", "linear", "tree"]
    with pytest.raises(Blocked, match="has been started"):
        actions.start_planned_runs(**team.by())
    work()
    step = runs_step(team.experiment)
    assert (step.summary, step.blockers) == ("3 runs, 0 exploratory. 2 of the budget of 2 used.", [])


def test_a_draft_edit_after_the_freeze_changes_no_run(team):
    freeze(team, candidates=["linear"])
    before = run_candidate(team)
    documents.save_contract(**team.by(), based_on=team.experiment.contract().number, changes={"maximum": 30})
    assert run_candidate(team).result.checksum == before.result.checksum


def test_a_run_is_refused_until_it_can_work_and_to_those_who_may_not_write(team):
    with pytest.raises(Blocked, match="need a table"):
        actions.start_run(**team.by(), model="linear")
    ready(team)
    with pytest.raises(Forbidden):
        actions.start_run(**team.by("reviewer"), model="linear")
    with pytest.raises(InputError, match="is the target"):
        actions.start_run(**team.by(), model="threshold", parameters={"column": "Target"})
    assert not team.experiment.runs.exists()


def test_folds_fitted_by_other_workers_give_the_same_result(team, monkeypatch):
    ready(team)
    alone, offer = run_candidate(team, "tree"), fitting._offer

    def offer_to_an_idle_worker(*arguments):
        offers = offer(*arguments)
        running.execute(leases.claim(leases.waiting()), reraise=True)
        return offers

    monkeypatch.setattr(fitting, "WORTH_SHARING_SECONDS", 0)
    monkeypatch.setattr(fitting, "_offer", offer_to_an_idle_worker)
    assert run_candidate(team, "tree").result.checksum == alone.result.checksum
    assert [(job.arguments["fold"], job.state) for job in Job.objects.filter(name="run-fold")] == [(2, "done")]


def test_a_fold_that_another_worker_lost_is_fitted_by_the_run_itself(team, monkeypatch):
    ready(team)
    offer = fitting._offer

    def offer_to_a_failing_worker(*arguments):
        offers = offer(*arguments)
        leases.fail(leases.claim(leases.waiting()), "Out of memory.")
        return offers

    monkeypatch.setattr(fitting, "WORTH_SHARING_SECONDS", 0)
    monkeypatch.setattr(fitting, "_offer", offer_to_a_failing_worker)
    assert run_candidate(team).result.summary["comparison"]["rows"] == 90


def test_a_ladder_marks_the_claim_and_is_exploratory(team):
    freeze(team, candidates=["linear"])
    run = run_candidate(team, ladder=True)
    rungs = {rung["claim"]: rung["declared"] for rung in run.result.summary["rungs"]}
    assert rungs == {"new-row": False, "new-group": True, "new-site": False, "future": False}
    assert departures(run) == ["other-folds"]


def test_exports_hold_no_rows_and_anonymous_ones_no_names_or_cells(team):
    ready(team, plots(binary=True), type="binary", positive_class="1")
    freeze(team, subgroups=["soil"])
    run_candidate(team)
    named, anonymous = (json.dumps(runs_json(team.experiment, anonymous=flag)) for flag in (False, True))
    assert [text in named for text in ("analyst", "clay", "R0-")] == [True, True, False]
    assert [text in anonymous for text in ("analyst", "clay", "roc-auc")] == [False, False, True]
    with pytest.raises(IntegrityError), transaction.atomic():
        Result.objects.update(departures=["none"])


def test_a_model_that_learnt_nothing_is_pointed_out_to_the_reviewer(team):
    freeze(team)
    flat = run_candidate(team, "gradient-boosting", parameters={"min_samples_leaf": 100})
    assert (flat.result.summary["constant"], run_candidate(team).result.summary["constant"]) == (True, False)
    proposal = request_release(**team.by(), reason="It is simple", run=flat.number)
    page = team.pages("reviewer").get(proposal.get_absolute_url()).text
    assert all(said in page for said in ("had learnt nothing", "for the baseline", "Stop and redesign"))


def test_an_amendment_asks_again_only_for_the_runs_that_it_affects(team):
    freeze(team, candidates=["linear"])
    actions.start_planned_runs(**team.by())
    work()
    assert standing.still_to_run(Basis.of(amend(team, budget=10))) == []
    assert [run.model for run in standing.still_to_run(Basis.of(amend(team, seed=4)))] == ["mean", "linear"]


def test_the_proposed_reason_cannot_go_with_another_model(team):
    freeze(team)
    run_candidate(team)
    pages = team.pages()
    proposed = pages.get(team.url("release:request")).context["form"].initial
    assert "written for another model" in pages.post(team.url("release:request"), proposed | {"choice": "tree"}).text
    assert pages.post(team.url("release:request"), proposed).status_code == 302
