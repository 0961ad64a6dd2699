import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from foldlock.cli import main


@pytest.fixture
def plots():
    """Each plot has its own level, which a model can memorise from `x` and cannot carry to another plot."""
    random, plot = np.random.default_rng(0), np.repeat(np.arange(30), 6)
    x, y = (random.normal(size=30)[plot] + random.normal(0, noise, 180) for noise in (0.001, 0.1))
    return pd.DataFrame({"group": plot, "x": x, "target": y})


@pytest.fixture
def ladder(tmp_path):
    def run(frame, *options):
        frame.to_csv(tmp_path / "t.csv", index=False)
        result = CliRunner().invoke(main, ["ladder", str(tmp_path / "t.csv"), "--model", "tree", *options])
        return json.loads(result.stdout) if "json" in options and not result.exit_code else result

    return run


def test_a_memorised_group_scores_well_on_random_rows_only(ladder, plots):
    answer = ladder(plots, "--format", "json")
    rows, groups = answer["rungs"]
    assert (answer["metric"], rows["claim"], groups["claim"], groups["declared"]) == (
        "r2",
        "new-row",
        "new-group",
        True,
    )
    assert rows["score"] > 0.8 > 0 > groups["score"]
    assert [rung["claim"] for rung in answer["skipped"]] == ["new-site", "new-region", "future"]


def test_neither_row_order_nor_test_rows_change_the_ladder(ladder, plots):
    development = plots.assign(partition="dev")
    mixed = pd.concat([development, plots.assign(partition="test", target=99)]).sample(frac=1, random_state=1)
    assert ladder(mixed, "--format", "json") == ladder(development, "--format", "json")


def test_a_trend_is_lost_on_the_future_where_persistence_keeps_it(ladder):
    trend = pd.DataFrame({"year": 2000 + np.arange(300) / 10, "target": np.arange(300)})
    shuffled, future = ladder(trend, "--date", "year", "--predictors", "year", "--format", "json")["rungs"]
    assert shuffled["score"] > 0.99 > 0 > future["score"]
    assert future["persistence"]["mae"] == pytest.approx(1)


def test_groups_that_cross_sites_leave_the_site_rung_protecting_sites_alone(ladder, plots):
    rungs = ladder(plots.assign(site=np.arange(180) % 3), "--format", "json")["rungs"]
    assert (rungs[2]["protects"], len(rungs[2]["folds"])) == (["site"], 3)


def test_the_text_marks_the_declared_claim_beside_its_question(ladder, plots):
    text = ladder(plots.assign(target=plots.target > 0)).stdout
    assert "ROC AUC" in text
    assert next(line for line in text.splitlines() if line.startswith("* new-group")).endswith("event or station?")


def test_a_model_that_does_not_suit_the_target_is_unusable_input(ladder, plots):
    result = ladder(plots, "--model", "logistic")
    assert (result.exit_code, "not a model for a regression target" in result.stderr) == (2, True)


def test_a_register_keeps_an_ineligible_predictor_off_the_ladder(ladder, plots, tmp_path):
    header = "predictor,scientific_rationale,available_at_prediction_time,eligibility_status"
    (register := tmp_path / "r.csv").write_text(f"{header}\nx,A proxy,yes,eligible\nleak,Measured later,no,eligible\n")
    answer = ladder(plots.assign(leak=plots.target), "--register", str(register), "--format", "json")
    assert answer["rungs"][1]["score"] < 0
