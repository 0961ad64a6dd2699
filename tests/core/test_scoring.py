import numpy as np
import pyarrow as pa
import pytest

from registry.core.claims import Claim, Task
from registry.core.errors import InputError
from registry.core.hashing import canonical
from registry.core.roles import Roles
from registry.core.scoring import Predictions, Target, Units, resampling_units, score_predictions

NUMBER = Target(task=Task.REGRESSION, unit="mm")


def column(*values):
    return pa.chunked_array([list(values)])


def scored(errors, baseline_errors, units, metrics=("mae",), **more):
    truth = np.arange(float(len(errors)))
    return score_predictions(
        target=more.pop("target", NUMBER),
        labels=pa.chunked_array([truth]),
        predictions=Predictions(truth + errors),
        baseline=Predictions(truth + baseline_errors),
        units=Units("sites", np.asarray(units)),
        metrics=metrics,
        **more,
    )


def width(result):
    return result["metrics"][0]["model"]["high"] - result["metrics"][0]["model"]["low"]


@pytest.mark.parametrize("positive", ["1", "1.0", "TRUE", "yes"])
@pytest.mark.parametrize("labels", [(0.0, 1.0, None), (False, True, None), ("No", "Yes", None)])
def test_the_positive_class_is_found_however_it_is_spelled(labels, positive):
    target = Target.of(column(*labels), Task.BINARY, positive=positive)
    np.testing.assert_equal(target.encode(column(*labels)), [0, 1, np.nan])


def test_with_no_positive_class_named_it_is_the_rarer():
    assert Target.of(column("late", "prompt", "prompt"), Task.BINARY).positive == "late"


def test_many_classes_that_differ_only_in_case_stay_apart():
    target = Target.of(column("AA", "Aa", "aa"), Task.MULTICLASS)
    assert target.encode(column("aa", "Aa", "AA", "bb")).tolist() == [2, 1, 0, 3]


def test_a_missing_code_is_no_class():
    target = Target.of(column(0.0, 1.0, -9.0), Task.BINARY, missing_codes=["-9"])
    assert Target.from_json(target.as_json()) == target
    np.testing.assert_equal(target.encode(column(1.0, -9.0)), [1, np.nan])


def test_a_third_class_of_a_binary_target_is_refused():
    with pytest.raises(InputError, match="needs two classes, and the development rows hold 3"):
        Target.of(column("a", "b", "c"), Task.BINARY)


def test_labels_outside_the_contract_are_set_aside_and_counted():
    target = Target(task=Task.REGRESSION, maximum=17, missing_codes=("3",))
    result = scored(np.ones(20), np.ones(20), np.arange(20), target=target)
    assert (result["rows"], result["set_aside"]) == (17, 3)


def test_errors_shared_within_a_site_widen_the_interval():
    sites = np.repeat(np.arange(10), 100)
    errors = np.random.default_rng(0).random(10)[sites]
    assert width(scored(errors, errors, sites)) > 8 * width(scored(errors, errors, np.arange(1000)))


def test_bundling_many_units_keeps_the_width_that_theory_gives():
    errors = np.random.default_rng(0).random(20_000)
    expected = 2 * 1.96 * errors.std() / np.sqrt(20_000)
    assert width(scored(errors, errors, np.arange(20_000))) == pytest.approx(expected, rel=0.1)


def test_a_small_steady_gain_shows_because_the_resamples_are_paired():
    errors = np.random.default_rng(0).random(50) * 10
    score = scored(errors, errors + 0.01, np.arange(50))["metrics"][0]
    assert score["model"]["high"] > score["baseline"]["value"]
    assert (score["verdict"], score["gain"]["low"]) == ("better", pytest.approx(0.01))


def test_a_gain_within_the_noise_is_said_in_plain_words_with_the_error_in_its_unit():
    errors = np.random.default_rng(0).random(50)
    result = scored(errors, errors[::-1] + 0.001, np.arange(50), metrics=["r2"])
    assert "within the noise" in result["conclusion"]
    assert f"MAE is {errors.mean():.3f} mm" in result["conclusion"]
    assert canonical(result)


def test_four_units_give_no_interval_and_say_why():
    gain = scored(np.ones(40), np.full(40, 2), np.arange(40) % 4)["metrics"][0]["gain"]
    assert (gain["value"], gain["low"]) == (1, None)
    assert gain["why"] == "an interval needs at least 5 sites, and these rows have 4"


def test_a_test_with_no_usable_label_is_undefined():
    result = scored(np.ones(3), np.ones(3), [0, 1, 2], target=Target(task=Task.REGRESSION, minimum=9))
    assert result["conclusion"] == "MAE is undefined: there are no rows with a usable target."


def test_a_subgroup_under_ten_rows_is_withheld_with_its_name():
    subgroups = {"belt": column(*["hill"] * 10, *["secret"] * 9)}
    groups = scored(np.ones(19), np.full(19, 2), np.arange(19), subgroups=subgroups)["subgroups"][0]["groups"]
    assert [(each["name"], each["rows"], each["model"]) for each in groups] == [
        ("hill", 10, 1),
        ("1 small subgroup", 9, None),
    ]


def test_a_measurement_is_cut_into_quarters():
    subgroups = {"age": pa.chunked_array([np.arange(40.0)])}
    groups = scored(np.arange(40) // 10, np.ones(40), np.arange(40), subgroups=subgroups)["subgroups"][0]["groups"]
    assert [each["model"] for each in groups] == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("claim", "name", "count"),
    [
        (Claim.NEW_ROW, "rows", 120),
        (Claim.NEW_GROUP, "groups", 30),
        (Claim.NEW_SITE, "sites", 6),
        (Claim.NEW_REGION, "blocks", 12),
        (Claim.FUTURE, "periods", 20),
    ],
)
def test_the_claim_chooses_the_units(claim, name, count):
    row = np.arange(120)
    table = pa.table({"g": (row // 4).astype(str), "s": (row // 20).astype(str), "t": row / 1, "x": row // 10 * 100.0})
    roles = Roles(target="y", group="g", site="s", date="t", x="x", y="n")
    units = resampling_units(table.append_column("n", pa.array(np.zeros(120))), roles, claim)
    assert (units.name, len(set(units.codes))) == (name, count)


def test_a_baseline_that_differs_by_fold_gives_a_guessing_model_no_gain():
    random, site = np.random.default_rng(0), np.repeat(np.arange(6), 200)
    truth, guess = random.random(1200) < (site + 1) / 7, random.random(1200)
    prior = np.array([truth[site != each].mean() for each in range(6)])[site]
    model, baseline = (Predictions((p > 0.5).astype(int), np.column_stack([1 - p, p])) for p in (guess, prior))
    labels = pa.chunked_array([truth])
    score = score_predictions(
        target=Target.of(labels, Task.BINARY),
        labels=labels,
        predictions=model,
        baseline=baseline,
        units=Units("sites", site),
        metrics=["roc-auc"],
        folds=site,
    )["metrics"][0]
    assert (score["baseline"]["value"], score["verdict"]) == (0.5, "within-noise")
    assert score["gain"]["high"] - score["gain"]["low"] > 0.01


def test_r2_over_folds_is_the_mean_of_each_folds_own():
    errors, folds = np.random.default_rng(0).normal(size=40), np.arange(40) // 20
    score = scored(errors, 2 * errors, np.arange(40) // 5, metrics=["r2"], folds=folds)["metrics"][0]
    assert score["model"]["value"] == pytest.approx(1 - np.mean(errors**2) / np.arange(20).var())
    assert 0 < score["gain"]["low"] < score["gain"]["value"] < score["gain"]["high"] < 2 * score["gain"]["value"]


@pytest.mark.parametrize("name", ["INF", "Infinity", "0_1", "2_5"])
def test_a_class_that_only_python_takes_for_a_number_is_a_word(name):
    labels = column("1", name)
    assert Target.of(labels, Task.BINARY, maximum=1).encode(labels).tolist() == [1, 0]
