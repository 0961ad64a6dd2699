import pytest

from tests.proofs.routes import Route, UnfilledError, addresses, routes
from tests.proofs.scenes import Scene


def test_every_route_has_an_address(team):
    assert {address.route for address in addresses(Scene(team).scored())} == set(routes())


def test_a_new_route_with_an_unknown_argument_is_not_passed_over(team):
    with pytest.raises(UnfilledError, match="sheet_id"):
        addresses(Scene(team), among=[Route("tables:sheet", ("experiment_id", "sheet_id"), ("GET",))])
