"""The design that fits a claim, and designs that contradict themselves."""

from collections.abc import Sequence
from typing import Any

from registry.core.claims import Claim, Task
from registry.core.errors import InputError
from registry.core.roles import Roles
from registry.core.splitting.design import BORROWING, FoldDesign
from registry.core.splitting.strategies import STRATEGIES

_PLAIN = {
    Claim.NEW_ROW: "random",
    Claim.NEW_GROUP: "group",
    Claim.NEW_SITE: "site",
    Claim.NEW_REGION: "block",
    Claim.FUTURE: "forward",
}
_BALANCED = {Claim.NEW_ROW: "stratified", Claim.NEW_GROUP: "stratified-group"}


def strategy_for(claim: Claim, task: Task | None = None) -> str:
    return _BALANCED.get(claim, _PLAIN[claim]) if task in (Task.BINARY, Task.MULTICLASS) else _PLAIN[claim]


def default_design(claim: Claim, roles: Roles, task: Task | None, **settings: Any) -> FoldDesign:
    """The design that answers the claim, but for any settings given. A setting of None is not given."""
    usual = strategy_for(Claim.NEW_GROUP if claim is Claim.NEW_ROW and settings.get("protect") else claim, task)
    chosen = {"strategy": usual} | {name: value for name, value in settings.items() if value is not None}
    if chosen["strategy"] in BORROWING:
        chosen.setdefault("basis", usual)
    return FoldDesign.from_json(chosen)


def fits(design: FoldDesign, claim: Claim, roles: Roles, protect: Sequence[str] | None = None) -> bool:
    """Whether the design keeps apart all that the claim does. `protect` replaces the claim's usual columns."""
    needed = set(claim.protected_columns(roles) if protect is None else protect)
    if claim is Claim.NEW_REGION and design.method == "block":
        needed.discard(roles.block or "")
    elif claim.unit_role and not protect and not roles.columns(claim.unit_role):
        return False
    return needed <= set(design.protected_columns(roles)) and (design.chronological or claim is not Claim.FUTURE)


def refuse_contradictions(design: FoldDesign) -> None:
    """A setting that the strategy would ignore is refused, so that nobody believes it was applied."""
    if design.strategy not in STRATEGIES or design.method not in STRATEGIES.keys() - BORROWING:
        raise InputError(f"The strategy must be one of {', '.join(STRATEGIES)}.", setting="strategy")
    by_row, imported = design.method in ("random", "stratified"), design.strategy == "imported"
    unused = {
        "folds": (design.folds and design.strategy in BORROWING, "Its folds are not a number to choose."),
        "repeats": (design.repeats > 1 and (design.chronological or imported), "Every repeat would be the same."),
        "protect": (design.protect and by_row, "Use group, site or block to keep units whole."),
        "crossed": (design.crossed and by_row, "Use group, site or block to keep units whole."),
        "stratify": (design.stratify and design.chronological, "Time alone decides its folds."),
        "gap": (design.gap and not design.chronological, "Use forward to divide by time."),
        "period": (design.period and not design.chronological, "Use forward to divide by time."),
        "block_size": (design.block_size and design.method != "block", "Use block to divide by position."),
        "column": (design.column and not imported, "Use imported to take folds from a column."),
    }
    for setting, (given, advice) in unused.items():
        if given:
            name = setting.replace("_", " ")
            raise InputError(f"The {design.strategy} strategy cannot use “{name}” here. {advice}", setting=setting)
