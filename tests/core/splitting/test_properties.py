import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from registry.core.claims import Claim, Task
from registry.core.errors import InputError
from registry.core.roles import Roles
from registry.core.splitting import FoldDesign, Reservation, draw_sides, make_folds
from registry.core.table import Side
from tests.core.splitting.studies import table_of

ROLES = Roles(target="target", group="unit", date="time", x="x", y="y")
quick = settings(derandomize=True, deadline=None, max_examples=80)
rows = st.lists(st.tuples(st.integers(0, 9), st.booleans(), st.integers(0, 30)), min_size=6, max_size=40)
seeds, fold_counts = st.integers(0, 2**32 - 1), st.integers(2, 5)


def tabulate(rows):
    unit, target, time = np.array(rows).T
    return table_of(ROLES, unit=unit.astype(str), target=target * 1.0, time=time * 1.0, x=unit * 1.0, y=time / 10)


@quick
@given(rows, fold_counts, seeds, st.sampled_from(["group", "stratified-group"]))
def test_no_fold_has_one_class_if_enough_units_hold_each(rows, count, seed, strategy):
    unit, target, _ = np.array(rows).T
    if min(len(set(unit[target == side])) for side in (0, 1)) >= count:
        folds = make_folds(tabulate(rows), ROLES, FoldDesign(strategy=strategy, folds=count, seed=seed))
        assert [set(target[split.validation]) for split in folds.splits()] == [{0, 1}] * count
        assert not any(set(unit[split.train]) & set(unit[split.validation]) for split in folds.splits())


@quick
@given(rows, fold_counts, seeds, st.sampled_from(["random", "stratified", "group", "block", "forward"]), st.randoms())
def test_any_table_gives_the_same_folds_or_refusal_in_any_order(rows, count, seed, strategy, random):
    def outcome(rows):
        try:
            folds = make_folds(tabulate(rows), ROLES, FoldDesign(strategy=strategy, folds=count, seed=seed))
        except InputError as error:
            return error.message
        assert len(list(folds.splits())) == count
        return sorted(zip(rows, folds.labels().to_pylist(), strict=True))

    assert outcome(random.sample(rows, len(rows))) == outcome(rows)


@quick
@given(rows, fold_counts, seeds)
def test_stratified_rows_differ_by_at_most_one_in_size_and_in_class(rows, count, seed):
    target = np.array(rows)[:, 1]
    design = FoldDesign(strategy="stratified", folds=count, seed=seed)
    if min(target.sum(), (1 - target).sum()) < count and len(set(target)) == 2:
        with pytest.raises(InputError, match="rarer class"):
            make_folds(tabulate(rows), ROLES, design, task=Task.BINARY)
        return
    held = [target[split.validation] for split in make_folds(tabulate(rows), ROLES, design).splits()]
    assert np.ptp([(len(part), part.sum(), (1 - part).sum()) for part in held], axis=0).max() <= 1


@quick
@given(rows, seeds, st.sampled_from([Claim.NEW_GROUP, Claim.NEW_REGION, Claim.FUTURE]), st.integers(0, 3))
def test_a_reservation_keeps_exposed_rows_in_development_and_its_distance(rows, seed, claim, seen):
    unit, _, time = np.array(rows).T
    exposed = np.arange(len(rows)) < seen
    try:
        sides = draw_sides(tabulate(rows), ROLES, claim, Reservation(seed=seed, buffer=1), exposed=exposed).sides
    except InputError:
        return
    development, test, places = sides == Side.DEVELOPMENT, sides == Side.TEST, unit + 1j * time / 10
    assert development[exposed].all()
    assert np.abs(places[development][:, None] - places[test]).min() > 1
    assert (
        time[development].max() < time[test].min()
        if claim is Claim.FUTURE
        else not {*unit[test]} & {*unit[development]}
    )
