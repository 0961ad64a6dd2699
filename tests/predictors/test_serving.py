import numpy as np
import pyarrow as pa
import pytest

from predictors.pinning import pin
from predictors.serving.comparing import departures
from tests.stages.folds import reserve
from tests.stages.predictors import register_predictors
from tests.team import as_file, plots, work


def people(rows, seed):
    rng = np.random.default_rng(seed)
    return {
        "height": rng.normal(1.7, 0.1, rows).round(2),
        "heat": rng.normal(12, 6, rows).round(1),
        "rain": (rng.exponential(8, rows) * (rng.random(rows) < 0.3)).round(1),
        "visits": rng.poisson(2, rows).astype(float),
        "soil": rng.choice(["clay", "peat", "sand"], rows),
    }


def found(live, seed=0, maximum=None):
    known = people(1000, seed)
    expected = [{"column": name, "unit": "", "minimum": None, "maximum": maximum} for name in known]
    return [(kind, column) for kind, column, _ in departures(pa.table(known), pa.table(live), expected)]


def some(values, replacement):
    return np.where(np.arange(len(values)) % 10 == 0, replacement, values)


@pytest.mark.parametrize("rows", [1, 8, 60, 2000])
def test_inputs_like_the_development_rows_raise_nothing(rows):
    assert [found(people(rows, 100 + seed), seed) for seed in range(15)] == [[]] * 15


@pytest.mark.parametrize("rows", [1, 5, 400])
def test_centimetres_for_metres_are_noticed_in_few_rows_or_many(rows):
    live = people(rows, 1)
    assert found(live | {"height": (live["height"] * 100).round()}) == [("unit", "height")]


@pytest.mark.parametrize(
    ("column", "spoil", "kind"),
    [
        ("height", lambda values: some(values, values * 100), "unit"),
        ("heat", lambda values: values * 1.8 + 32, "unit"),
        ("rain", lambda values: values / 1000, "unit"),
        ("height", lambda values: values + 0.1, "shift"),
        ("heat", lambda values: some(values, -9999), "missing-code"),
        ("visits", lambda values: some(values, -1), "missing-code"),
        ("height", lambda values: some(values, 0), "missing-code"),
        ("heat", lambda values: pa.array(values, mask=values > 15), "missing-values"),
        ("heat", lambda values: [f"{value} C" for value in values], "type"),
        ("soil", lambda values: some(values, "Clay"), "new-category"),
        ("soil", lambda values: np.where(values == "sand", "clay", values), "shift"),
    ],
)
def test_each_kind_of_departure_is_told_from_the_others(column, spoil, kind):
    live = people(400, 2)
    assert found(live | {column: spoil(live[column])})[0] == (kind, column)


def test_a_share_of_nought_or_one_that_arrives_as_a_percentage_is_noticed():
    expected = [{"column": "cover", "unit": "", "minimum": None, "maximum": None}]
    (departure,) = departures(pa.table({"cover": [0.0, 1.0] * 50}), pa.table({"cover": [0.0, 100.0] * 5}), expected)
    assert "100 times too large" in departure.message


def test_names_and_order_are_compared():
    live = people(50, 3)
    arrived = {
        "heat": live["heat"],
        "Height": live["height"],
        "rain_mm": live["rain"],
        "visits": live["visits"],
        "soil": live["soil"],
    }
    assert found(arrived) == [("name", "height"), ("missing-column", "rain"), ("order", ""), ("extra-column", "")]


def test_a_declared_range_is_applied():
    assert found(people(400, 4), maximum=1000) == []
    assert ("range", "heat") in found(people(400, 4), maximum=20)


@pytest.fixture
def served(team):
    team.upload()
    reserve(team)
    register_predictors(team)
    return team


def test_the_api_compares_with_the_frozen_set_not_a_later_draft(served):
    pin(served.experiment, served.version)
    register_predictors(served, ["soil"])
    live = [{"ndvi": row["ndvi"] * 100, "slope": row["slope"], "soil": row["soil"]} for row in plots(seed=5)]
    answer = served.api().post(served.url("api:predictors:serving-checks"), {"file": as_file(live)}, format="multipart")
    work()
    check = served.api().get(served.url("api:predictors:serving-check", answer.json()["id"])).json()
    assert (check["frozen"], [(each["kind"], each["column"]) for each in check["departures"]]) == (
        True,
        [("unit", "ndvi")],
    )
    assert served.api("viewer").get(served.url("api:predictors:serving-check", check["id"])).status_code == 403


def test_a_file_in_another_encoding_is_read_again_without_a_second_upload(served):
    pages, file = served.pages(), as_file("ndvi,slope,soil\n0.5,3,löss\n".encode("cp1252"))
    url = pages.post(served.url("predictors:serving"), {"file": file}).url
    work()
    assert "could not be checked" in pages.get(url).text
    pages.post(url, {"encoding": "cp1252"})
    work()
    assert "“löss”" in pages.get(url).text


def test_there_is_no_check_before_there_are_development_rows(team):
    team.upload()
    register_predictors(team)
    answer = team.api().post(team.url("api:predictors:serving-checks"), {"file": as_file(plots())}, format="multipart")
    assert (answer.status_code, "Reserve the final test" in answer.json()["detail"]) == (409, True)
