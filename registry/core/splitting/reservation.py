"""How a final test is to be reserved."""

from dataclasses import dataclass

from registry.core.claims import Claim
from registry.core.errors import InputError
from registry.core.roles import HeaderIndex, Roles
from registry.core.splitting.choosing import fits, refuse_contradictions, strategy_for
from registry.core.splitting.design import FoldDesign, Settings

#: These draw whatever the claim makes the unit, so that no name for "at random" can break the claim.
AS_THE_CLAIM = ("fraction", "random", "stratified", "holdout")
BY_FRACTION = (*AS_THE_CLAIM, "group", "stratified-group", "site", "block", "forward")
RESERVING_STRATEGIES = ("imported", *BY_FRACTION, "date", "units", "later")


@dataclass(frozen=True, kw_only=True)
class Reservation(Settings):
    strategy: str = "fraction"
    fraction: float = 0.2
    #: For `date`: the test is every row from this time on.
    start: str | None = None
    #: For `units`: the test is every row with one of these values in `column`.
    units: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.strategy not in RESERVING_STRATEGIES:
            raise InputError(f"The strategy must be one of {', '.join(RESERVING_STRATEGIES)}.", setting="strategy")
        if self.strategy == "date" and not self.start:
            raise InputError("Give the date on which the final test starts.", setting="start")
        if self.strategy == "units" and not self.units:
            raise InputError("Name at least one unit to hold out.", setting="units")

    @property
    def reads_targets(self) -> bool:
        return self.strategy in BY_FRACTION and (self.stratify or self.strategy.startswith("stratified"))


def rules_of(design: Reservation, claim: Claim, roles: Roles) -> FoldDesign:
    """The holdout design that keeps this reservation's rules. One that does not fit the claim is refused."""
    if design.strategy in ("imported", "later"):
        return FoldDesign(strategy="holdout", basis=strategy_for(claim), protect=design.protect)
    holdout = _holdout(design, claim, roles)
    refuse_contradictions(holdout)
    if not fits(holdout, claim, roles, design.protect):
        raise InputError(
            f"A final test drawn that way would not stand for {claim.subject}. Check that the columns which the "
            "claim needs have their roles, and reserve a fraction, which follows the claim.",
            setting="strategy",
        )
    if set(holdout.protected_columns(roles)) - set(roles.open_columns):
        raise InputError("Only open columns, such as the site or group, can decide the sides.", setting="protect")
    return holdout


def _holdout(design: Reservation, claim: Claim, roles: Roles) -> FoldDesign:
    settings = design.shared()
    settings.update(strategy="holdout", column=None, stratify=design.reads_targets)
    protect = claim.protected_columns(roles) if design.protect is None else list(design.protect)
    basis = "forward" if design.strategy == "date" else design.strategy
    if design.strategy in AS_THE_CLAIM:
        basis = "group" if claim is Claim.NEW_ROW and protect else strategy_for(claim)
    elif design.strategy == "units":
        basis = "block" if claim is Claim.NEW_REGION else "group"
        protect = [_unit_column(design, claim, roles), *protect]
        settings["crossed"] = True
    if protect and (basis == "forward" or design.strategy == "units"):
        settings["protect"] = tuple(protect)
    if design.fraction == 1:
        settings["fraction"] = Reservation.fraction  # Every eligible row is taken, so nothing is dealt.
    return FoldDesign(**settings, basis=basis)


def _unit_column(design: Reservation, claim: Claim, roles: Roles) -> str:
    if design.column:
        return HeaderIndex(roles.open_columns).require(design.column, "column")
    if usual := roles.columns(claim.unit_role or "site", "site", "group", "block"):
        return usual[0]
    raise InputError("Holding out named units needs a site, group or block column.", setting="column")
