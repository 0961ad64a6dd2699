import pickle
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_validate

from foldlock import Client
from foldlock.client import AwaitingReviewError, FoldlockError, JobError, LockedError, connection, provenance
from foldlock.client.answers import Audit
from registry.experiments.actions import configure, save_task_card
from registry.reviews.actions import review
from tests.stages.folds import reserve, save_folds
from tests.stages.plans import freeze, ready
from tests.stages.release import approve_release, late_labelled
from tests.stages.tables import decide
from tests.team import plots

NUMBERS = ["ndvi", "slope"]


def test_importing_the_client_loads_neither_django_nor_pandas():
    code = "import sys; from foldlock import Client; print({'django', 'pandas'} & sys.modules.keys())"
    then = "import foldlock.client.experiment; print('django' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", f"{code}; {then}"], text=True).split() == ["set()", "False"]


def test_a_dataframe_comes_back_with_its_ids_and_types(sign_in, background_jobs):
    experiment = sign_in()
    sent = pd.DataFrame(
        {
            "site": ["NA", "b", "c"],
            "date": pd.to_datetime(["2024-03-01", "2024-03-02", "2024-03-03"], utc=True).as_unit("us"),
            "mown": pd.array([True, None, False], "boolean"),
            "count": [1, 2, 3],
            "target": [0.1 + 0.2, 2.5, -1e-9],
        },
        index=pd.Index(["007", "7", "9007199254740993"], name="observation_id"),
    )
    assert experiment.upload(sent)["rows"] == 3
    experiment.reserve("later")
    pd.testing.assert_frame_equal(experiment.table().set_index("observation_id"), sent)


def test_a_table_that_comes_in_parts_is_the_same_table(team, sign_in, monkeypatch):
    ready(team, [row | {"stems": at if at < 60 else at + 0.5} for at, row in enumerate(plots())])
    freeze(team)
    decide(team, "exclude", *[row["observation_id"] for row in plots() if row["fold"]][:30], reason="outside_domain")
    experiment, versions = sign_in(), (None, team.version.number)
    whole = [experiment.table(version=version) for version in versions]
    monkeypatch.setattr("foldlock.client.experiment.PART_ROWS", 7)
    for version, table in zip(versions, whole, strict=True):
        pd.testing.assert_frame_equal(experiment.table(version=version), table)


def test_errors_carry_the_servers_reasons(sign_in, background_jobs):
    experiment = sign_in()
    with pytest.raises(LockedError, match="No plan is frozen") as locked:
        experiment.test_predictors()
    assert (locked.value.status, len(locked.value.reasons), experiment.accesses()["outcome"].tolist()) == (
        423,
        3,
        ["refused"],
    )
    with pytest.raises(JobError, match="No column is the target"):
        experiment.upload(pd.DataFrame({"a": [1, 2]}))
    with pytest.raises(FoldlockError, match="need their IDs"):
        experiment.score(pd.Series([1.0, 2.0]))


def test_a_script_replaces_an_answer_only_when_told_to(sign_in):
    experiment = sign_in()
    experiment.describe_task(decision="Mowing")
    with pytest.raises(FoldlockError, match="'Mowing' on the server"):
        experiment.describe_task(decision="Grazing")
    with pytest.raises(FoldlockError, match="decison: There is no such field"):
        experiment.describe_task(decison="Grazing")
    assert experiment.describe_task(decision="Grazing", overwrite=True)["decision"] == "Grazing"


def test_whole_register_entries_and_a_feature_set_can_be_scripted(team, sign_in, request):
    team.upload()
    request.getfixturevalue("background_jobs")
    experiment = sign_in()
    known = {"available_at_prediction_time": "yes", "eligibility_status": "eligible", "scientific_rationale": "Growth"}
    experiment.import_predictors([{"predictor": name, **known} for name in NUMBERS])
    experiment.save_feature_set("Simple set", ["ndvi"])
    experiment.save_feature_set("Simple set", NUMBERS, overwrite=True)
    assert experiment.features() == NUMBERS


def test_splits_follow_rows_that_are_reordered_or_filtered_or_fail_clearly(team, sign_in):
    ready(team)
    experiment = sign_in()
    table, splits = experiment.table(), experiment.splits()

    def scores(rows, as_given=lambda part: part):
        return cross_validate(LinearRegression(), as_given(rows[NUMBERS]), as_given(rows["target"]), cv=splits)[
            "test_score"
        ]

    shuffled = table.sample(frac=1, random_state=0)
    assert scores(shuffled) == pytest.approx(scores(table))
    assert scores(table, np.asarray) == pytest.approx(scores(table))
    assert [set(table["fold"].iloc[validation]) for _, validation in splits] == [{"1"}, {"2"}, {"3"}]
    some = shuffled[shuffled["ndvi"] > 0.5].reset_index(drop=True)
    assert [set(some["fold"].iloc[validation]) for _, validation in splits.split(some)] == [{"1"}, {"2"}, {"3"}]
    for rows, given, said in [
        (shuffled, np.asarray, "carry no IDs"),
        (shuffled, lambda part: part.reset_index(drop=True), "carry no IDs"),
        (table[table["fold"] != "2"], lambda part: part, "leave fold 2"),
        (pd.concat([table, table]), lambda part: part, "repeated"),
        (table.rename(index=str.lower), lambda part: part, "not development rows"),
    ]:
        with pytest.raises(FoldlockError, match=said):
            scores(rows, given)
    with pytest.raises(FoldlockError, match="different orders"):
        splits.split(table, shuffled["target"])


def test_inner_folds_tune_within_their_outer_fold_and_a_saved_search_holds_no_token(team, sign_in):
    team.upload()
    reserve(team)
    save_folds(team, strategy="group", folds=3, inner_folds=2)
    experiment = sign_in()
    table, splits = experiment.table(), experiment.splits()
    train, inner = table.iloc[splits[0][0]], splits.inner(splits.names[0])
    search = GridSearchCV(LinearRegression(), {"fit_intercept": [True, False]}, cv=inner).fit(
        train[NUMBERS], train["target"]
    )
    assert search.n_splits_ == 2
    assert b"Bearer" not in pickle.dumps(search)


def test_with_a_frozen_plan_the_table_and_splits_are_the_pinned_ones(team, sign_in):
    freeze(team)
    decide(team, "exclude", next(row["observation_id"] for row in plots() if row["fold"]), reason="outside_domain")
    experiment = sign_in()
    assert len(experiment.table()) == sum(len(validation) for _, validation in experiment.splits()) == 90
    assert len(experiment.table(version=team.version.number)) == 89


def test_forward_splits_and_the_final_fit_leave_out_late_labels(team, sign_in):
    save_task_card(**team.by(), based_on=1, changes={"claim": "future"})
    ready(team, late_labelled())
    experiment = sign_in()
    table = experiment.table(in_time=True)
    assert (len(table), len(experiment.table())) == (81, 90)
    for train, validation in experiment.splits().split(table):
        assert table["label_available_at"].iloc[train].max() <= table["date"].iloc[validation].min()


def test_a_run_is_recorded_with_the_columns_and_folds_that_made_it(team, sign_in, request):
    ready(team, [row | {"leak": row["slope"] % 7} for row in plots()])
    experiment = sign_in()
    table, stale = experiment.table(), experiment.splits()
    save_folds(team, strategy="group", folds=4)
    freeze(team, candidates=["Mine"])
    request.getfixturevalue("background_jobs")

    def logged(splits, inputs):
        return experiment.log_run(splits.predict(LinearRegression(), inputs, table["target"]), "Mine")

    encoded = pd.get_dummies(table[[*NUMBERS, "soil"]])
    assert logged(experiment.splits(), encoded)["exploratory"] is False
    leaking = logged(experiment.splits(), encoded.join(table["leak"]))
    assert "ineligible-predictor" in [departure["key"] for departure in leaking["departures"]]
    with pytest.raises(FoldlockError, match="made on fold registry 1, but runs now use number 2"):
        logged(stale, encoded)
    assert experiment.runs()["exploratory"].to_dict() == {1: False, 2: True}


def test_roles_that_need_review_say_so_and_are_proposed_once(team, sign_in, background_jobs):
    experiment, rows = sign_in(), pd.DataFrame(plots()).drop(columns="fold").rename(columns={"date": "day"})
    assert "for want of development rows" in repr(experiment.upload(rows))
    for _ in range(2):
        with pytest.raises(AwaitingReviewError, match="Show day on sealed rows: waiting for review"):
            experiment.upload(rows, roles={"date": "day"})
    assert team.experiment.proposals.count() == 1


def test_findings_are_settled_from_a_script(team, sign_in, request):
    table = [row | {"copy": round(row["target"] + row["slope"] % 0.3, 2)} for row in plots()]
    table[0]["target"] = ""
    configure(**team.by("owner"), self_review=True)
    team.upload(table)
    reserve(team)
    request.getfixturevalue("background_jobs")
    experiment = sign_in("owner")
    experiment.decide("exclude", "Not measured", finding=experiment.audit().errors[0], reason="target_missing")
    for warning in experiment.audit().warnings:
        experiment.accept_warning(warning["check"], "It is measured beforehand")
    audit = experiment.audit()
    assert (audit.errors, audit.warnings, audit["summary"]["warning"] > 0) == ([], [], True)


def test_a_horizon_set_after_the_test_was_reserved_is_an_error(team, sign_in, request):
    save_task_card(**team.by(), based_on=1, changes={"claim": "future"})
    team.upload([{name: row[name] for name in ("date", "ndvi", "target")} for row in late_labelled()])
    request.getfixturevalue("background_jobs")
    experiment = sign_in()
    with pytest.raises(JobError, match="the table ends at 2024-04-29"):
        experiment.reserve("date", start="2025-01-01")
    assert "29 rows in its final test" in repr(experiment.reserve("date", start=pd.Timestamp("2024-04-01")))
    experiment.describe_task(horizon=7)
    assert [(error["check"], error["count"]) for error in experiment.audit().errors] == [("future-in-training", 6)]


def test_a_wrong_choice_lists_the_right_ones(sign_in):
    with pytest.raises(FoldlockError, match=r"Choose from: .*random-forest"):
        sign_in().run("random forest")


def test_waiting_for_a_review_ends_with_the_reviewers_comment(team, sign_in, monkeypatch):
    freeze(team)
    experiment = sign_in()

    def reject_meanwhile(notice):
        proposal = team.experiment.proposals.open().get()
        review(
            actor=team.reviewer, proposal=proposal, outcome="rejected", checksum=proposal.checksum, comment="Too soon"
        )

    monkeypatch.setattr(experiment.api, "say", reject_meanwhile)
    with pytest.raises(FoldlockError, match=r"was rejected\.\n- Too soon"):
        experiment.request_labels("Curiosity", wait=True)


def test_the_same_probabilities_in_any_order_get_the_stored_score(team, sign_in, request):
    ready(team, plots(binary=True), type="binary", positive_class="1")
    freeze(team, metric="log-loss")
    approve_release(team, model="Mine")
    request.getfixturevalue("background_jobs")
    experiment = sign_in()
    table = experiment.table()
    predictions = experiment.predict(
        LogisticRegression().fit(table[NUMBERS], table["target"]), experiment.test_predictors()[NUMBERS]
    )
    assert experiment.score(predictions)["checksum"] == experiment.score(predictions[::-1])["checksum"]
    with pytest.raises(LockedError, match="scored once"):
        experiment.score(predictions.assign(prediction=1))


def test_an_audit_reads_well_and_its_text_stays_text():
    finding = {"severity": "error", "check": "invalid-value", "count": 2, "message": "See <script>"}
    audit = Audit(
        rows=1200, summary={"error": 1, "warning": 0}, findings=[finding], crashed=[], current=True, not_checked=[]
    )
    assert repr(audit).startswith("Audit of 1,200 rows: 1 error, 0 warnings.")
    assert "See &lt;script&gt;" in audit._repr_html_()


def test_the_git_commit_says_when_the_code_was_edited(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert provenance.git_commit() == ""
    identity = "-c user.name=analyst -c user.email=analyst@example.org"
    subprocess.run(f"git init -q && echo 1 > a && git add a && git {identity} commit -qm a", shell=True, check=True)
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], text=True).strip()
    assert provenance.git_commit() == commit
    (tmp_path / "a").write_text("2")
    assert provenance.git_commit() == f"{commit}-dirty"


@pytest.mark.parametrize(
    ("method", "failure", "calls"),
    [("GET", 503, 2), ("GET", None, 2), ("POST", 429, 2), ("POST", 503, 1), ("POST", None, 1)],
)
def test_a_call_is_repeated_only_where_that_is_safe(method, failure, calls, monkeypatch):
    heard = []

    class FailsOnce(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(self.path)
            if status := (failure if len(heard) == 1 else 200):
                self.send_response(status)
                self.end_headers()

        do_POST = do_GET  # noqa: N815

    monkeypatch.setattr(connection, "PAUSES", (0, 0))
    with (
        HTTPServer(("127.0.0.1", 0), FailsOnce) as server,
        Client(f"http://127.0.0.1:{server.server_port}", "a") as client,
    ):
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            answered = client.api.send(method, "experiments/") == {}
        except FoldlockError:
            answered = False
        finally:
            server.shutdown()
    assert (len(heard), answered) == (calls, calls == 2)
