"""Fills in a reservation or a fold design from what the experiment has already declared."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import pyarrow.compute as pc

from registry.core.arrays import as_text, flags, from_numpy, numbers
from registry.core.claims import Claim, Task
from registry.core.errors import InputError
from registry.core.splitting import FoldDesign, Reservation, default_design, fits
from registry.core.splitting.choosing import refuse_contradictions
from registry.core.splitting.reservation import rules_of
from registry.core.table import EXCLUDED, SIDE, Side
from registry.experiments.models import Experiment
from registry.seal import rows
from registry.seal.rounds import current_round
from registry.tables.models import TableVersion

Given = Mapping[str, Any]

#: What rows can share, and the claim that keeping it apart answers. Of several, the first decides the strategy.
SHARES = {"time": Claim.FUTURE, "region": Claim.NEW_REGION, "location": Claim.NEW_SITE, "event": Claim.NEW_GROUP}


class Declared:
    """The task card and contract, as they bear on dividing one table version. What is given always wins."""

    def __init__(self, experiment: Experiment, version: TableVersion) -> None:
        self.experiment, self.version, self.roles = experiment, version, version.roles
        self.card, self.contract = experiment.task_card(), experiment.contract()
        self.claim = Claim(self.card.claim)
        self.task = Task(self.contract.type) if self.contract.type else None
        self.protects: list[str] | None = self.card.protects or None

    def reservation(self, given: Given) -> Reservation:
        usual = {"strategy": "imported" if self.roles.partition else "fraction", "protect": self.protects}
        chosen = usual | {"buffer": self._buffer} | _stated(given)
        if self.claim is Claim.FUTURE:
            chosen.setdefault("gap", self.card.horizon or 0)
        design = Reservation.from_json(chosen)
        rules = rules_of(design, self.claim, self.roles)
        if design.strategy not in ("imported", "later") and self.why_unfit(rules):
            raise InputError(
                "The claim keeps more columns apart than these. To protect fewer, name them on the task card first.",
                setting="protect",
            )
        return design

    def folds(self, given: Given, task: Task | None = None) -> FoldDesign:
        """`given` may hold `shares`, the things that must be new in each fold, in place of the claim's."""
        chosen: dict[str, Any] = {"buffer": self._buffer or self.reserved.get("buffer", 0), **_stated(given)}
        claim, protects, task = self.claim, self.protects, task or self.task
        if "shares" in chosen:
            claim, protects = self._answered(chosen.pop("shares"))
        elif self.brings_folds:
            chosen.setdefault("strategy", "imported")
        bare = default_design(claim, self.roles, task, **{"protect": protects} | chosen)
        settled = {"strategy": bare.strategy, "basis": bare.basis}
        design = default_design(claim, self.roles, task, **self._usual(bare, protects) | chosen | settled)
        refuse_contradictions(design)
        return design

    @property
    def brings_folds(self) -> bool:
        """Whether the table has a fold column, or a partition with training and validation parts."""
        return bool(self.roles.fold or self.reserved.get("holdout"))

    @property
    def has_drawn_folds(self) -> bool:
        """Whether the team has put the table's own folds aside."""
        latest = self.experiment.fold_registries.only("design").last()
        return bool(latest and latest.design["strategy"] != "imported")

    @property
    def shared_columns(self) -> dict[str, list[str]]:
        """For each thing that rows can share, the columns that tell of it."""
        roles = self.roles
        return {
            "event": self.protects or roles.columns("group"),
            "location": roles.columns("site"),
            "region": roles.columns("block") or list(roles.coordinates or ()),
            "time": roles.columns("date"),
        }

    @property
    def usual_shares(self) -> list[str]:
        with_groups = self.protects or (self.claim.unit_role and self.roles.group)
        return [share for share, claim in SHARES.items() if claim is self.claim or (share == "event" and with_groups)]

    def fit_cutoff(self) -> str | None:
        """The declared cutoff; or else, where labels have times, the start of a later test."""
        date = self.roles.date
        if self.card.cutoff or not (self.claim is Claim.FUTURE and date and self.roles.label_time):
            return self.card.cutoff or None
        table = rows.open_cells(self.experiment, self.version.file, [date])
        dates = table[date].filter(from_numpy((numbers(table[SIDE]) == Side.TEST) & ~flags(table[EXCLUDED])))
        known = pc.drop_null(dates)
        return as_text(known.take(pc.bottom_k_unstable(known, 1)))[0].as_py() if len(known) else None

    def why_unfit(self, design: FoldDesign) -> str:
        if fits(design, self.claim, self.roles, self.protects):
            return ""
        return f"These folds do not test your claim: a score on them says little about {self.claim.subject}."

    def _answered(self, shares: Sequence[str]) -> tuple[Claim, list[str]]:
        claim = next((claim for share, claim in SHARES.items() if share in shares), Claim.NEW_ROW)
        columns = self.shared_columns
        protects = [name for share in ("location", "event") if share in shares for name in columns[share]]
        if claim is Claim.FUTURE and "region" in shares:
            if not self.roles.block:
                raise InputError("Time and region together need a block column. Choose one of them.", setting="shares")
            protects.append(self.roles.block)
        return claim, protects

    def _usual(self, design: FoldDesign, protects: list[str] | None) -> dict[str, Any]:
        """The settings that this kind of design takes over from the task card and the reservation."""
        reserved = self.reserved
        usual: dict[str, Any] = {"cutoff": self.card.cutoff or None}
        if design.method not in ("random", "stratified"):
            usual |= {"protect": protects, "crossed": reserved.get("crossed")}
        if design.method == "block":
            usual["block_size"] = reserved.get("block_size")
        if design.chronological:
            usual |= {"period": reserved.get("period"), "gap": max(self.card.horizon or 0, reserved.get("gap", 0))}
        return usual

    @cached_property
    def reserved(self) -> dict[str, Any]:
        """How the current final test was reserved."""
        return current_round(self.experiment).design

    @property
    def _buffer(self) -> float:
        return (self.card.buffer or 0) if self.roles.coordinates else 0


def _stated(given: Given) -> dict[str, Any]:
    return {name: value for name, value in given.items() if value is not None}
