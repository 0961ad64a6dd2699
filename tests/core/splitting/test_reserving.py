from dataclasses import replace

import numpy as np
import pytest

from registry.core.claims import Claim
from registry.core.errors import InputError
from registry.core.modelling import as_modelling_table
from registry.core.roles import Roles
from registry.core.splitting import FoldDesign, Reservation, draw_sides, make_folds
from registry.core.table import Side
from tests.core.splitting.studies import ROLES, days, events_at_stations, survey, table_of, values

TABLE = survey()


def parts(table, roles, claim, exposed=None, **design):
    sides = draw_sides(table, roles, claim, Reservation(**design), exposed=exposed).sides
    return np.flatnonzero(sides == Side.DEVELOPMENT), np.flatnonzero(sides == Side.TEST)


def test_a_stratified_table_of_1500_rows_gives_900_300_300():
    roles, target = Roles(id=("id",), target="target"), (np.arange(1500) % 25 < 14) * 1.0
    table = table_of(roles, id=np.arange(1500).astype(str), target=target)
    development, test = parts(table, roles, Claim.NEW_ROW, strategy="stratified")
    [split] = make_folds(table.take(development), roles, FoldDesign(strategy="holdout", basis="stratified")).splits()
    three = development[split.train], development[split.validation], test
    assert [(len(part), target[part].sum()) for part in three] == [(900, 504), (300, 168), (300, 168)]


@pytest.mark.parametrize(
    ("claim", "column"), [(Claim.NEW_GROUP, "plot"), (Claim.NEW_SITE, "site"), (Claim.NEW_REGION, "site")]
)
def test_a_random_fraction_still_keeps_the_claims_units_whole(claim, column):
    development, test = parts(TABLE, ROLES, claim, strategy="random")
    assert not values(TABLE, column, development) & values(TABLE, column, test)
    assert len(test) == pytest.approx(48, abs=6)


@pytest.mark.parametrize("claim", Claim)
def test_targets_and_label_times_do_not_steer_the_sides(claim):
    roles, design = replace(ROLES, label_time="known"), Reservation(seed=4)
    first = survey(known=days(range(240)))
    second = survey(known=days([None] * 240), target=(np.arange(240) < 3) * 1.0)
    one, other = (draw_sides(table, roles, claim, design) for table in (first, second))
    assert (one.sides.tolist(), one.summary) == (other.sides.tolist(), other.summary)


def test_a_date_starts_the_test_and_its_gap_is_on_neither_side():
    design = Reservation(strategy="date", start="2024-04-10", gap=5)
    drawn = draw_sides(survey(date=days(np.arange(240) // 2)), ROLES, Claim.FUTURE, design)
    assert drawn.sides.tolist() == [Side.DEVELOPMENT] * 190 + [Side.UNASSIGNED] * 10 + [Side.TEST] * 40
    assert drawn.summary["dropped"] == {"gap": 10}


def test_named_units_are_held_out_and_counted():
    drawn = draw_sides(TABLE, ROLES, Claim.NEW_SITE, Reservation(strategy="units", units=("site 2", "site 7")))
    assert values(TABLE, "site", np.flatnonzero(drawn.sides == Side.TEST)) == {"site 2", "site 7"}
    assert [drawn.summary[side]["units"] for side in ("development", "test")] == [
        {"site": 10, "plot": 40},
        {"site": 2, "plot": 8},
    ]


def test_crossed_units_can_both_be_new_in_the_test():
    table, roles = events_at_stations()
    development, test = parts(table, roles, Claim.NEW_SITE, crossed=True)
    assert not any(values(table, name, development) & values(table, name, test) for name in ("event", "station"))
    assert len(test) / (len(test) + len(development)) == pytest.approx(0.2, abs=0.03)


def test_a_row_without_its_unit_stays_unassigned():
    drawn = draw_sides(survey(plot=[None, *TABLE["plot"].to_pylist()[1:]]), ROLES, Claim.NEW_GROUP, Reservation())
    assert (drawn.sides[0], drawn.summary["dropped"]) == (Side.UNASSIGNED, {"unplaceable": 1})


def test_excluded_rows_follow_their_unit_without_counting():
    roles, gone = replace(ROLES, excluded="gone"), np.arange(240) % 2 == 0
    table = as_modelling_table(survey(gone=gone), roles)
    drawn = draw_sides(table, roles, Claim.NEW_SITE, Reservation(fraction=0.25))
    test = drawn.sides == Side.TEST
    assert not values(table, "site", np.flatnonzero(test)) & values(table, "site", np.flatnonzero(~test))
    assert drawn.summary["test"]["rows"] == (test & ~gone).sum() == pytest.approx(30, abs=2)


def test_a_new_round_takes_only_units_that_were_never_seen():
    exposed = np.arange(240) < 60
    _, test = parts(TABLE, ROLES, Claim.NEW_GROUP, exposed, fraction=1)
    assert values(TABLE, "plot", test) == set(TABLE["plot"].to_pylist()) - values(TABLE, "plot", np.arange(60))


def test_a_partition_column_cannot_put_an_exposed_row_in_the_test():
    roles = Roles(target="target", partition="part")
    table = table_of(roles, target=np.arange(3.0), part=["train", "Test", None])
    assert draw_sides(table, roles, Claim.NEW_ROW, Reservation(strategy="imported")).sides.tolist() == [1, 2, 0]
    with pytest.raises(InputError, match="seen already"):
        parts(table, roles, Claim.NEW_ROW, np.array([False, True, False]), strategy="imported")


def test_a_later_test_makes_every_row_development():
    assert [len(part) for part in parts(TABLE, ROLES, Claim.FUTURE, strategy="later")] == [240, 0]


@pytest.mark.parametrize(
    ("claim", "design", "words"),
    [
        (Claim.FUTURE, {"strategy": "group"}, "would not stand for a later period"),
        (Claim.NEW_SITE, {"strategy": "group"}, "would not stand for a new site"),
        (Claim.NEW_SITE, {"strategy": "units", "units": ("site 99",)}, "“site 99” is not among"),
        (Claim.NEW_ROW, {"strategy": "units", "units": ("1",), "column": "target"}, "no column “target”"),
        (Claim.NEW_ROW, {"protect": ("target",)}, "Only open columns"),
        (Claim.NEW_ROW, {"fraction": 1}, "no row for development"),
        (Claim.NEW_ROW, {"strategy": "imported"}, "partition role"),
        (Claim.FUTURE, {"strategy": "date", "start": "2030-01-01"}, "no row in the final test"),
        (Claim.FUTURE, {"strategy": "date", "start": "soon"}, "“soon” is not"),
    ],
)
def test_an_impossible_reservation_says_why(claim, design, words):
    with pytest.raises(InputError, match=words):
        parts(TABLE, ROLES, claim, **design)
