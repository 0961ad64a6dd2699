import numpy as np
import pyarrow as pa

from registry.core.geometry import points, within
from registry.core.roles import Roles

DEGREES = Roles(target="target", lon="lon", lat="lat")


def test_distance_on_the_globe_is_in_great_circle_metres_even_across_the_date_line():
    west, east = points(pa.table({"lon": [179.5, -179.5], "lat": [0.0, 0.0]}), DEGREES)[:, None]
    assert [within(west, east, metres)[0] for metres in (111_190, 111_200)] == [False, True]


def test_a_point_exactly_at_the_distance_is_within_it():
    assert within(np.array([[3.0, 4], [3, 4.001]]), np.zeros((5, 2)), 5).tolist() == [True, False]


def test_a_row_without_a_position_is_near_nothing():
    places = points(pa.table({"lon": [None, 10.0, 10.0], "lat": [5.0, 95.0, 5.0]}), DEGREES)
    assert within(places, places, 0).tolist() == [False, False, True]
