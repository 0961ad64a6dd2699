from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from registry.core.claims import Claim, Task
from registry.core.errors import InputError
from registry.core.roles import Roles
from registry.core.splitting import (
    FoldDesign,
    default_design,
    fits,
    fold_listing,
    make_folds,
    summarise,
    with_fold_file,
)
from tests.core.splitting.studies import ROLES, days, events_at_stations, survey, table_of, values

TABLE = survey()


def splits(table, roles, **design):
    return list(make_folds(table, roles, FoldDesign(**design)).splits())


@pytest.mark.parametrize("claim", Claim)
def test_the_default_design_fits_its_claim_and_random_rows_fit_only_one(claim):
    design = default_design(claim, ROLES, Task.BINARY)
    assert fits(design, claim, ROLES)
    assert fits(default_design(claim, ROLES, Task.BINARY, strategy="holdout"), claim, ROLES)
    assert fits(FoldDesign(strategy="random"), claim, ROLES) == (claim is Claim.NEW_ROW)


def test_many_uneven_groups_are_balanced_in_size_and_class_rate():
    rng, roles = np.random.default_rng(0), Roles(target="target", group="unit")
    unit = rng.integers(0, 3000, 30_000) * rng.integers(1, 3, 30_000)
    target = (rng.random(30_000) < rng.beta(0.4, 1.5, 6000)[unit]) * 1.0
    found = splits(table_of(roles, target=target, unit=unit.astype(str)), roles, strategy="stratified-group")
    assert np.ptp([target[split.validation].mean() for split in found]) < 0.001
    assert np.ptp([len(split.validation) for split in found]) < 30


def test_a_numeric_target_is_stratified_by_its_tenths():
    target = np.arange(240.0) ** 2
    found = splits(survey(target=target), ROLES, strategy="stratified", folds=4)
    assert all(np.bincount(split.validation // 24).tolist() == [6] * 10 for split in found)


def test_a_text_target_declared_as_a_number_is_dealt_without_strata():
    folds = make_folds(
        survey(target=["low", "high"] * 120), ROLES, FoldDesign(strategy="stratified"), task=Task.REGRESSION
    )
    assert [len(split.validation) for split in folds.splits()] == [48] * 5


def test_each_site_is_a_fold_in_natural_order():
    found = splits(TABLE, ROLES, strategy="site")
    assert [split.name for split in found] == [f"site {number}" for number in range(12)]
    assert all(values(TABLE, "site", split.validation) == {split.name} for split in found)


def test_a_site_called_train_is_not_mistaken_for_the_training_part():
    roles = Roles(target="target", site="site")
    table = table_of(roles, target=[1.0, 2, 3], site=["bus", "Train", "tram"])
    assert sorted(make_folds(table, roles, FoldDesign(strategy="site")).labels().to_pylist()) == ["1", "2", "3"]


def test_sites_that_share_a_group_go_together():
    roles = Roles(target="target", site="site", group="patient")
    table = table_of(roles, target=np.arange(5.0), site=list("abcdd"), patient=list("ppqrs"))
    assert [split.validation.tolist() for split in splits(table, roles, strategy="site")] in ([[0, 1], [2], [3, 4]],)


def test_crossed_columns_need_a_choice():
    with pytest.raises(InputError, match=r"are crossed.*Protect one column"):
        splits(*events_at_stations(), strategy="site")


def test_one_crossed_column_can_be_protected_alone():
    table, roles = events_at_stations()
    found = splits(table, roles, strategy="group", protect=("station",))
    assert [(len(values(table, "station", it.validation)), len(it.train)) for it in found] == [(2, 160)] * 5


def test_holding_out_both_crossed_columns_drops_the_mixed_rows():
    table, roles = events_at_stations()
    folds = make_folds(table, roles, FoldDesign(strategy="site", crossed=True))
    for _, train, validation in folds.splits():
        assert not any(values(table, name, train) & values(table, name, validation) for name in ("event", "station"))
    counts = [(it["train"], it["validation"], it["dropped"]) for it in summarise(folds, table, roles)["folds"]]
    assert counts == [(128, 8, {"mixed": 64})] * 5


def test_a_buffer_drops_exactly_the_training_rows_within_it():
    places = TABLE["x"].to_numpy() + 1j * TABLE["y"].to_numpy()
    for _, train, validation in splits(TABLE, ROLES, strategy="block", block_size=100, buffer=99):
        assert train.tolist() == np.flatnonzero(np.abs(places[:, None] - places[validation]).min(axis=1) > 99).tolist()


def test_plots_that_straddle_block_edges_do_not_chain_the_blocks():
    roles, x = Roles(target="target", group="plot", x="x", y="y"), np.repeat(np.arange(1, 11) * 10.0, 2) + [-1, 1] * 10
    table = table_of(roles, target=x, plot=(np.arange(20) // 2).astype(str), x=x, y=x * 0)
    assert [len(it.validation) for it in splits(table, roles, strategy="block", block_size=10)] == [4] * 5


def test_blocks_of_no_given_size_keep_tight_clusters_whole():
    roles, cluster = Roles(target="target", x="x", y="y"), np.arange(50) // 10
    x = cluster * 40.0 + np.arange(50) % 10 * 4 / 3
    found = splits(table_of(roles, target=x, x=x, y=x * 0), roles, strategy="block")
    assert sorted(cluster[it.validation].tolist() for it in found) == [[number] * 10 for number in range(5)]


def test_blocks_in_degrees_are_sized_in_metres():
    roles, lon = Roles(target="target", lon="lon", lat="lat"), np.linspace(0.01, 8.99, 90)
    for latitude, blocks in ((0.1, 10), (60.0, 5)):
        table = table_of(roles, target=lon, lon=lon, lat=lon * 0 + latitude)
        folds = make_folds(table, roles, FoldDesign(strategy="block", block_size=101_000))
        assert summarise(folds, table, roles)["units"] == {"blocks": blocks}


@pytest.mark.parametrize(("period", "starts"), [("month", [31, 60, 91]), ("week", [28, 63, 91])])
def test_forward_folds_start_on_whole_periods(period, starts):
    table = survey(date=days(np.arange(240) // 2), target=np.arange(240.0))
    found = splits(table, ROLES, strategy="forward", folds=3, period=period)
    assert [(it.train.tolist(), it.validation[0]) for it in found] == [([*range(2 * at)], 2 * at) for at in starts]


def test_a_gap_and_late_labels_are_left_out_of_training():
    roles = Roles(target="target", date="date", label_time="known")
    known = [None, 5, 6, 3, 4, 9, 9, 9, 9, 9]
    table = table_of(roles, target=np.arange(10.0), date=days(range(10)), known=days(known))
    folds = make_folds(table, roles, FoldDesign(strategy="holdout", basis="forward", fraction=0.5, gap=1))
    assert [(it.train.tolist(), it.validation.tolist()) for it in folds.splits()] == [([1, 3], [5, 6, 7, 8, 9])]
    assert summarise(folds, table, roles)["folds"][0]["dropped"] == {"gap": 1, "late_label": 2}


def test_labels_after_the_fit_cutoff_are_neither_fitted_nor_scored():
    roles = Roles(target="target", label_time="known")
    table = table_of(roles, target=np.arange(20.0), known=days(range(20)))
    found = splits(table, roles, strategy="random", folds=2, cutoff="2024-01-15")
    assert all(sorted([*it.train, *it.validation]) == list(range(15)) for it in found)


def test_forward_cuts_move_so_that_each_fold_has_both_classes():
    roles, target = Roles(target="target", date="year"), np.isin(np.arange(30), [1, 4, 6]) * 1.0
    found = splits(table_of(roles, target=target, year=np.arange(30.0)), roles, strategy="forward", folds=2)
    assert [target[it.validation].sum() for it in found] == [1, 1]


def test_a_partition_of_train_and_validation_is_imported_as_a_holdout():
    roles = Roles(target="target", partition="part")
    table = table_of(roles, target=np.arange(4.0), part=["Train", "val", "training", "validation"])
    assert [(it.name, it.validation.tolist()) for it in splits(table, roles, strategy="imported")] == [
        ("validation", [1, 3])
    ]


def test_imported_folds_train_only_on_the_past_under_a_future_claim():
    roles = Roles(target="target", date="year", fold="fold")
    table = table_of(roles, target=np.arange(3.0), year=[2021.0, 2020, 2022], fold=["a", "b", "c"])
    found = splits(table, roles, strategy="imported", basis="forward")
    assert [(it.name, it.train.tolist()) for it in found] == [("a", [1]), ("c", [0, 1])]


def test_a_fold_file_is_matched_by_id():
    roles = Roles(id=("id",), target="target")
    listing = pa.table({"Observation ID": ["c", "sealed", "a", "b"], "Fold": ["1", None, "2", "train"]})
    table = with_fold_file(table_of(roles, id=list("abc"), target=np.arange(3.0)), fold_listing(listing, roles.id))
    assert make_folds(table, roles, FoldDesign(strategy="imported")).labels().to_pylist() == ["2", "train", "1"]


@pytest.mark.parametrize(("ids", "words"), [("ab", "no fold to 1 of the 3"), ("abcc", "repeated IDs")])
def test_a_fold_file_must_list_each_row_once(ids, words):
    table = table_of(Roles(id=("id",), target="target"), id=list("abc"), target=np.arange(3.0))
    with pytest.raises(InputError, match=words):
        with_fold_file(table, fold_listing(pa.table({"id": list(ids), "fold": list(ids)}), ["id"]))


@pytest.mark.parametrize(
    ("design", "words"),
    [
        ({"strategy": "site", "folds": 13}, "“site” is 12.*at most 12 folds"),
        ({"strategy": "forward", "folds": 5, "period": "month"}, "4 periods.*at most 3 folds"),
        ({"strategy": "forward", "gap": 400}, "nothing to train on.*within the gap"),
        ({"strategy": "forward", "period": "7"}, "hour, day, week"),
        ({"strategy": "forward", "repeats": 2}, "Every repeat would be the same"),
        ({"strategy": "block", "buffer": 1e4}, "nothing to train on.*within the buffer"),
        ({"strategy": "block", "block_size": 1e-12}, "too small"),
        ({"strategy": "site", "folds": 2, "inner_folds": 9}, "inner folds cannot be drawn"),
        ({"strategy": "imported", "basis": "forward"}, "overlap in time"),
        ({"strategy": "random", "gap": 3}, "cannot use “gap”"),
        ({"strategy": "group", "protect": ("plots",)}, "Did you mean “plot”"),
        ({"strategy": "random", "folds": 1}, "from 2 to 500"),
        ({"strategy": "random", "buffer": float("nan")}, "zero or more"),
        ({"strategy": "random", "folds": 200, "repeats": 20}, "4,000 splits"),
        ({"strategy": "shuffle"}, "must be one of"),
    ],
)
def test_an_impossible_design_says_why(design, words):
    with pytest.raises(InputError, match=words):
        splits(TABLE, ROLES, **design)


def test_fewer_positive_groups_than_folds_says_how_many_would_work():
    table = survey(target=np.isin(TABLE["plot"].to_pylist(), ["plot 1", "plot 2", "plot 3"]) * 1.0)
    with pytest.raises(InputError, match=r"only 3 of the values of “plot”.*at most 3 folds"):
        splits(table, ROLES, strategy="stratified-group", folds=5)
    assert len(splits(table, ROLES, strategy="stratified-group")) == 3


@pytest.mark.parametrize(
    ("strategy", "role"), [("group", "group"), ("site", "site"), ("forward", "date"), ("block", "x")]
)
def test_a_missing_role_is_named(strategy, role):
    with pytest.raises(InputError, match="need"):
        splits(TABLE, replace(ROLES, **{role: None}), strategy=strategy)


def test_rows_without_a_unit_are_refused_rather_than_scattered():
    with pytest.raises(InputError, match="“plot” on every row, and 2 of 240"):
        splits(survey(plot=[None, None, *TABLE["plot"].to_pylist()[2:]]), ROLES, strategy="group")
