"""The changes to a table that need a second person."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from django.urls import reverse

from registry.core.table import ID, KEY, Side
from registry.experiments.models import Experiment
from registry.jobs.actions import enqueue
from registry.reviews.kinds import Kind
from registry.reviews.models import Proposal, Review
from registry.seal import access, columns, rounds, rows, sides
from registry.seal.models import State
from registry.tables import decisions, display, selections, versions
from registry.tables.models import Action, TableVersion
from registry.tables.sources import SET_UP


class TableDecision(Kind):
    name = decisions.KIND
    label = "Decision on the table"
    template = "tables/proposals/decision.html"

    def apply(self, review: Review) -> None:
        decisions.record(review, review.proposal.content)

    def context(self, proposal: Proposal, may: dict[str, bool]) -> dict[str, Any]:
        return _rows_of(proposal, proposal.experiment.table_versions.get(number=proposal.details["version"]), may)

    def revise_url(self, proposal: Proposal) -> str:
        return reverse("tables:revise", args=[proposal.experiment_id, proposal.id])


class FileExclusions(Kind):
    """Exclusions that came in the file stand while this is open, and are undone if it is rejected."""

    name = "file-exclusions"
    label = "Exclusions that came in the file"
    template = "tables/proposals/file_exclusions.html"
    can_be_withdrawn = False

    def apply(self, review: Review) -> None:
        """They are in effect already."""

    def rejected(self, review: Review) -> None:
        decisions.record(review, {"action": Action.REINSTATE, "evidence": review.comment, **review.proposal.content})

    def context(self, proposal: Proposal, may: dict[str, bool]) -> dict[str, Any]:
        return _rows_of(proposal, versions.require_table(proposal.experiment), may)


class RoleChange(Kind):
    name = "roles"
    label = "Change of column roles"
    template = "tables/proposals/roles.html"

    def warning(self, proposal: Proposal) -> str:
        if proposal.content["releases"]:
            return "It is a release of labels: the final test is spent, and all sealed rows become development data."
        return "These columns will be shown on sealed rows from now on, and this is recorded as an access."

    def apply(self, review: Review) -> None:
        proposal = review.proposal
        experiment, content, caller = proposal.experiment, proposal.content, access.Caller(proposal.author, "a review")
        columns.mark_labels(experiment, content["releases"], after_release=True)
        columns.mark_open(experiment, content["opens"])
        scope, reason = (
            (access.LABELS, "An open column became a label.") if content["releases"] else (access.COLUMNS, "")
        )
        access.record_access(
            experiment, caller, scope=scope, outcome=access.GRANTED, reason=reason, purpose=proposal.title
        )
        if content["releases"]:
            _unseal_everything(review)
        arguments = {"source": content["source"], "wanted": content["wanted"]}
        enqueue(SET_UP, experiment_id=experiment.id, actor_id=proposal.author_id, **arguments)


DECISION_KINDS = (TableDecision.name, FileExclusions.name, RoleChange.name)


def _unseal_everything(review: Review) -> None:
    experiment = review.proposal.experiment
    for round in experiment.rounds.exclude(state__in=[State.UNRESERVED, State.SPENT]):
        rounds.advance(actor=review.reviewer, round=round, to=State.SPENT)
    table = _every_row_ever(experiment)
    if (draft := sides.draft(experiment, table, np.full(table.num_rows, Side.DEVELOPMENT))).development:
        rounds.place(actor=review.reviewer, experiment=experiment, draft=draft)


def _every_row_ever(experiment: Experiment) -> pa.Table:
    """Keys and IDs. A row that has left the table showed its open columns while it was there, and may return."""
    latest = {version.setup_id: version.file for version in experiment.table_versions.only("setup", "file")}
    found = pa.table({KEY: pa.array([], pa.int64()), ID: pa.array([], pa.string())})
    for file in reversed(latest.values()):
        table = rows.open_cells(experiment, file).select([KEY, ID]).cast(found.schema)
        found = pa.concat_tables([found, table.filter(pc.invert(pc.is_in(table[KEY], found[KEY].combine_chunks())))])
    return found


def _rows_of(proposal: Proposal, version: TableVersion, may: dict[str, bool]) -> dict[str, Any]:
    content = proposal.content
    if not (content["rows"] and may["read_rows"]):
        return {}
    at_fault = [content["column"]] if content.get("column") else []
    sheet = display.picked_rows(version, selections.keys_of(content["rows"]), at_fault=at_fault)
    return {"sheet": sheet, "selection": selections.token(content["rows"])}
