"""What holds for every strategy, found by registration."""

import io

import numpy as np
import pyarrow.parquet as pq
import pytest

from registry.core.errors import InputError
from registry.core.splitting import STRATEGIES, FoldDesign, from_table, make_folds, summarise, to_table
from registry.core.table import ID
from tests.core.splitting.studies import ROLES, by_id, survey, values

pytestmark = pytest.mark.parametrize("strategy", STRATEGIES)
TABLE = survey()
FIXED = ("forward", "imported")


def fullest(strategy):
    return FoldDesign(strategy=strategy, seed=3, inner_folds=2, repeats=1 if strategy in FIXED else 2)


def test_no_split_validates_a_row_that_it_trains_on(strategy):
    splits = by_id(make_folds(TABLE, ROLES, fullest(strategy)), TABLE)
    assert splits
    assert all(train and validation and not train & validation for _, _, train, validation in splits)


def test_a_row_is_validated_at_most_once_and_under_its_label(strategy):
    folds = make_folds(TABLE, ROLES, FoldDesign(strategy=strategy))
    labels = np.full(len(TABLE), "train", dtype=object)
    for name, _, validation in folds.splits():
        assert set(labels[validation]) == {"train"}
        labels[validation] = name
    assert folds.labels().to_pylist() == labels.tolist()


def test_row_order_does_not_matter(strategy):
    shuffled = TABLE.take(np.random.default_rng(1).permutation(len(TABLE)))
    design = fullest(strategy)
    assert by_id(make_folds(shuffled, ROLES, design), shuffled) == by_id(make_folds(TABLE, ROLES, design), TABLE)


def test_the_seed_matters_where_there_is_a_shuffle(strategy):
    folds = None if strategy in ("holdout", "imported") else 3
    first, second = (make_folds(TABLE, ROLES, FoldDesign(strategy=strategy, folds=folds, seed=seed)) for seed in (1, 2))
    assert (first.labels() == second.labels()) == (strategy in FIXED)


def test_inner_folds_use_only_their_outer_training_rows(strategy):
    folds = make_folds(TABLE, ROLES, fullest(strategy))
    for outer in folds.splits():
        inner = list(folds.inner_splits(outer.name))
        assert len(inner) == 2
        assert set(np.concatenate([np.r_[split.train, split.validation] for split in inner])) == set(outer.train)


def test_protected_units_never_cross_an_outer_or_inner_boundary(strategy):
    folds = make_folds(TABLE, ROLES, fullest(strategy))
    expected = {"group": ["plot"], "stratified-group": ["plot"], "site": ["site", "plot"], "block": ["site", "plot"]}
    for outer in folds.splits():
        for split in (outer, *folds.inner_splits(outer.name)):
            for column in expected.get(strategy, [ID]):
                assert not values(TABLE, column, split.train) & values(TABLE, column, split.validation)


def test_stored_folds_follow_rows_that_were_reordered_or_excluded(strategy):
    folds = make_folds(TABLE, ROLES, fullest(strategy))
    pq.write_table(to_table(folds, TABLE), stored := io.BytesIO())
    later = TABLE.take(np.random.default_rng(2).permutation(len(TABLE))[:220])
    kept = set(later[ID].to_pylist())
    restored = from_table(pq.read_table(stored), later)
    assert by_id(restored, later) == [(*names, a & kept, b & kept) for *names, a, b in by_id(folds, TABLE)]
    assert restored.design == folds.design


def test_rows_that_arrive_after_saving_are_in_no_split(strategy):
    first = TABLE.slice(0, 200)
    restored = from_table(to_table(make_folds(first, ROLES, FoldDesign(strategy=strategy)), first), TABLE)
    assert restored.unplaced == 40
    assert max(max(*split.train, *split.validation) for split in restored.splits()) < 200


def test_the_summary_counts_what_the_splits_hold(strategy):
    folds = make_folds(TABLE, ROLES, fullest(strategy))
    positives = TABLE["target"].to_numpy()
    assert [(it["name"], it["train"], it["classes"]["1"]) for it in summarise(folds, TABLE, ROLES)["folds"]] == [
        (name, len(train), positives[validation].sum()) for name, train, validation in folds.splits()
    ]


@pytest.mark.parametrize("rows", [0, 1])
def test_too_few_rows_are_refused(strategy, rows):
    with pytest.raises(InputError):
        make_folds(TABLE.slice(0, rows), ROLES, FoldDesign(strategy=strategy))
