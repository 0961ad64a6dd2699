import hashlib
import io
from datetime import timedelta

import numpy as np
import pyarrow.parquet as pq
import pytest
from django.db import DatabaseError, transaction
from django.utils import timezone

from registry.core.hashing import checksum
from registry.experiments.acting import locked
from registry.experiments.refusals import Blocked, Locked
from registry.ledger import chain
from registry.release import requesting
from registry.release.models import FinalResult
from registry.seal.access import accesses
from registry.seal.columns import mark_labels
from registry.seal.rounds import current_round
from tests.stages.plans import amend, freeze, ready
from tests.stages.release import approve_labels, approve_release, call, fetch, guesses, score
from tests.stages.runs import run_candidate
from tests.stages.tables import development, ids_on
from tests.team import PREDICTORS, as_file, plots, work

TABLE = plots()
TEST = [row for row in TABLE if row["partition"] == "test"]


def state(team):
    return current_round(team.experiment).state


def reasons(answer):
    assert answer.status_code == 423
    return " ".join(answer.json()["reasons"])


def test_a_locked_test_gives_every_reason(team):
    said = reasons(call(team, "predictors"))
    assert all(part in said for part in ("No final test is reserved", "No plan is frozen", "No release is approved"))
    assert team.api("viewer").get(team.url("api:release:final-test")).json()["state"] == "unreserved"


def test_predictors_are_the_frozen_set_in_order_of_id_and_can_be_fetched_again(team):
    ready(team, TABLE[::-1])
    approve_release(team)
    first, again = (call(team, "predictors").getvalue() for _ in range(2))
    table = pq.read_table(io.BytesIO(first))
    assert table.column_names == ["observation_id", *PREDICTORS]
    assert table["observation_id"].to_pylist() == sorted(ids_on(TABLE, "test"))
    assert [entry.facts["checksum"] for entry in accesses(team.experiment)] == [hashlib.sha256(again).hexdigest()] * 2
    assert state(team) == "opened"


def test_an_approval_serves_only_its_requester_and_only_from_the_opening_date(team):
    freeze(team, opens_on=str(timezone.now().date() + timedelta(days=2)))
    approve_release(team)
    assert "keeps the test shut" in reasons(call(team, "score"))
    amend(team, opens_on=str(timezone.now().date()))
    assert "void, because the plan was amended" in reasons(call(team, "score"))
    approve_release(team)
    assert [call(team, "predictors", who).status_code for who in ("owner", "analyst")] == [403, 200]


def test_a_request_made_before_an_amendment_cannot_be_approved(team):
    freeze(team)
    proposal = requesting.request_release(**team.by(), reason="It did best", model="linear")
    assert "waiting for a reviewer" in reasons(call(team, "score"))
    amend(team, budget=7)
    with pytest.raises(Blocked, match="amended"):
        team.approve(proposal)


def test_an_editorial_amendment_leaves_an_opened_test_to_be_scored_under_its_own_plan(team):
    approve_release(team)
    fetch(team)
    amend(team, options=["editorial"], stop_conditions="Reworded.")
    assert score(team, guesses(TABLE)).plan.number == 1


def test_any_other_amendment_spends_an_opened_test(team):
    approve_release(team)
    fetch(team)
    amend(team, budget=7)
    assert "new round" in reasons(call(team, "score"))
    assert not FinalResult.objects.exists()


def test_a_restore_voids_an_approval_only_if_it_is_unused(team):
    approve_release(team)
    chain.append(team.experiment.id, "installation.restored")
    assert "restored from a backup" in reasons(call(team, "predictors"))
    approve_release(team)
    fetch(team)
    chain.append(team.experiment.id, "installation.restored")
    assert len(fetch(team)) == len(TEST)


def test_an_opening_fixes_the_workflow_but_a_colleague_can_take_it_over(team):
    approve_release(team)
    fetch(team)
    with pytest.raises(Locked, match="fixed the workflow"):
        approve_release(team, model="random-forest")
    team.approve(requesting.request_release(**team.by("owner"), reason="The analyst is away"))
    assert call(team, "score", "owner").status_code == 202


def test_a_label_column_is_never_sent_as_a_predictor(team):
    approve_release(team)
    with locked(team.experiment):
        mark_labels(team.experiment, ["slope"])
    assert "refit" in reasons(call(team, "predictors"))
    assert state(team) == "sealed"
    assert score(team).content["rows"] == len(TEST)


def test_a_bad_file_costs_nothing_and_then_only_one_file_is_ever_scored(team):
    approve_release(team, model="XGBoost")
    bad = [call(team, "score", predictions=file) for file in (guesses(TABLE)[1:], b"\0\1", None)]
    assert ([answer.status_code for answer in bad], state(team)) == ([400] * 3, "sealed")
    first, resumed = (call(team, "score", predictions=guesses(TABLE)).json() for _ in range(2))
    assert first["job"] == resumed["job"]
    assert "same file again" in reasons(call(team, "score", predictions=guesses(TABLE, 31)))
    work()
    again = call(team, "score", predictions=guesses(TABLE)).json()
    assert again["checksum"] == checksum(again["result"]) == accesses(team.experiment).last().facts["checksum"]
    assert (again["state"], call(team, "score", predictions=guesses(TABLE, 31)).status_code) == ("scored", 423)


def test_the_result_is_the_plans_metric_beside_the_baseline_and_cannot_be_changed(team):
    freeze(team, metric="mae", baseline="mean", subgroups=["soil"])
    result = score(team, guesses(TABLE)[::-1])
    truth = np.array([row["target"] for row in TEST])
    mean = np.mean([row["target"] for row in TABLE if row not in TEST])
    mae = result.content["metrics"][0]
    assert (mae["model"]["value"], mae["baseline"]["value"]) == pytest.approx(
        [abs(truth - each).mean() for each in (30, mean)]
    )
    assert result.content["resampling"] | {"units": "groups", "count": 10} == result.content["resampling"]
    assert not any(cell in str(result.content) for cell in ("clay", "peat", "sand", TEST[0]["observation_id"]))
    with pytest.raises(DatabaseError, match="append-only"), transaction.atomic():
        FinalResult.objects.update(content={})


def test_a_refit_takes_the_best_confirmatory_run_and_sends_no_row(team):
    freeze(team, candidates=["linear", "tree"])
    runs = [run_candidate(team, model) for model in ("tree", "linear")]
    proposal = approve_release(team, code_version="abc123")
    assert proposal.content["workflow"]["run"] == runs[1].number
    primary = score(team).content["metrics"][0]
    assert primary["gain"]["value"] > 0
    assert [entry.facts["checksum"] for entry in accesses(team.experiment)] == [None]


def test_a_model_from_outside_the_plan_is_marked_even_if_its_settings_are_typed_out(team):
    freeze(team, candidates=["linear"], budget=1)
    for alpha in (0, 1):
        run_candidate(team, parameters={"alpha": alpha})
    asked = [{"run": 1}, {"run": 2}, {"model": "linear", "settings": {"alpha": 1}}, {"model": "tree"}]
    workflows = [requesting.request_release(**team.by(), reason="Best", **each).content["workflow"] for each in asked]
    assert [workflow["exploratory"] for workflow in workflows] == [False, True, True, True]


def test_the_contract_sets_rows_aside_at_scoring_and_two_rows_get_no_score(team):
    table = [row | {"target": -9999} if row in TEST[2:] else row for row in TABLE]
    ready(team, table, missing_codes=["-9999"])
    content = score(team, guesses(table)).content
    assert (content["rows"], content["set_aside"], content["metrics"]) == (2, len(TEST) - 2, [])


def test_checking_a_file_tells_nothing_of_a_class_that_only_the_test_has(team):
    table = [row | {"target": "rare" if row == TEST[0] else "abc"[at % 3]} for at, row in enumerate(TABLE)]
    ready(team, table, type="multiclass")
    freeze(team, metric="accuracy")
    approve_release(team)
    answers = [call(team, "score", predictions=guesses(table, name)).json() for name in ("rare", "other")]
    assert answers[0] == answers[1]
    assert "rare" not in str(answers[0]) + str(score(team, guesses(table, "a")).content)


def test_a_mistyped_field_or_an_unstorable_setting_is_refused_at_no_cost(team):
    approve_release(team)
    assert call(team, "score", file=as_file(guesses(TABLE))).status_code == 400
    asked = {"reason": "Better", "model": "Mine", "settings": {"seed": 2**60}}
    assert team.api().post(team.url("api:release:request"), asked).status_code == 400
    assert state(team) == "sealed"


def test_labels_need_their_own_approval_and_spend_the_test(team):
    approve_release(team)
    assert "request of their own" in reasons(call(team, "labels"))
    approve_labels(team)
    labels = fetch(team, "labels")
    work()
    assert [float(row["target"]) for row in labels] == [row["target"] for row in TEST]
    assert (state(team), len(development(team)), fetch(team, "labels")) == ("spent", len(TABLE), labels)
    assert "spent" in reasons(call(team, "score"))


def test_predictions_lodged_before_the_labels_were_taken_are_never_scored(team):
    approve_release(team)
    approve_labels(team)
    job = call(team, "score").json()["job"]
    fetch(team, "labels")
    work()
    assert "spent" in team.api().get(job).json()["error"]
    assert not FinalResult.objects.exists()
