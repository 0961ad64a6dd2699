"""What the templates show of a reservation or a set of folds, whether saved or only previewed."""

from typing import Any

from registry.core.scoring.intervals import FEWEST_UNITS
from registry.core.splitting import Drop, FoldDesign, describe, summary_grid
from registry.experiments.pages import PageRequest
from registry.folds import exports, pictures
from registry.folds.models import FoldRegistry
from registry.folds.proposing import Declared

SHOWN_FOLDS = 50

Context = dict[str, Any]


def shown_sides(request: PageRequest, outcome: Context) -> Context:
    summary = outcome["summary"]
    return {
        "sides": [("Development", summary["development"]), ("Final test", summary["test"])],
        "units": list(summary["test"]["units"]),
        "few_units": [name for name, count in list(summary["test"]["units"].items())[:1] if 0 < count < FEWEST_UNITS],
        "unassigned": summary["unassigned"]["rows"],
        "dropped": [(count, Drop(reason).phrase) for reason, count in summary["dropped"].items()],
        "charts": list(pictures.time_and_place(outcome["sketch"], with_map=request.may["read_rows"])),
    }


def shown_folds(request: PageRequest, declared: Declared, *, summary: Context, sketch: str) -> Context:
    header, *lines = summary_grid(summary)
    drawn = pictures.time_and_place(sketch, with_map=request.may["read_rows"])
    return {
        "description": describe(summary),
        "unfit": declared.why_unfit(FoldDesign.from_json(summary["design"])),
        "crossing": summary["crossing"],
        "one_class": sum(sum(map(bool, fold["classes"].values())) == 1 for fold in summary["folds"]),
        "header": header,
        "lines": lines[:SHOWN_FOLDS],
        "unshown": len(lines[SHOWN_FOLDS:]),
        "charts": [*drawn, *pictures.balance(summary)],
    }


def shown_registry(request: PageRequest, registry: FoldRegistry, declared: Declared) -> Context:
    shown = shown_folds(request, declared, summary=registry.summary, sketch=registry.sketch_file)
    return {"registry": registry, "saved": shown, "files": exports.file_names(registry)}
