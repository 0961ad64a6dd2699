"""Folds, and the final test's reservation, from one set of rules."""

from registry.core.splitting.assignment import Drop, Split
from registry.core.splitting.choosing import default_design, fits
from registry.core.splitting.design import FoldDesign
from registry.core.splitting.folds import Folds, make_folds
from registry.core.splitting.imported import fold_listing, with_fold_file
from registry.core.splitting.reservation import Reservation
from registry.core.splitting.reserving import Sides, draw_sides
from registry.core.splitting.storing import companion_table, from_table, registry_table, to_table
from registry.core.splitting.strategies import STRATEGIES
from registry.core.splitting.summary import describe, summarise, summary_grid

__all__ = [
    "STRATEGIES",
    "Drop",
    "FoldDesign",
    "Folds",
    "Reservation",
    "Sides",
    "Split",
    "companion_table",
    "default_design",
    "describe",
    "draw_sides",
    "fits",
    "fold_listing",
    "from_table",
    "make_folds",
    "registry_table",
    "summarise",
    "summary_grid",
    "to_table",
    "with_fold_file",
]
