"""Recording a layout that has been tried, once the seal and the reviewers allow it. The caller holds the lock."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from registry.core.hashing import checksum
from registry.core.phrases import counted
from registry.experiments.acting import Event
from registry.experiments.models import Experiment, User
from registry.experiments.permissions import May
from registry.reviews import actions as reviews
from registry.reviews.models import Proposal, State
from registry.seal import columns, rounds
from registry.seal.columns import Marks
from registry.tables import selections
from registry.tables.building.intake import Trial
from registry.tables.models import Setup, Source
from registry.tables.proposals import FileExclusions, RoleChange

SET_UP = Event("table.set-up", "set up the table's sources and roles (setup {setup})")


def submit_if_needed(actor: User, experiment: Experiment, trial: Trial, wanted: Mapping[str, Any]) -> Proposal | None:
    """After the first choice of roles, opening a column needs review. So does making an open column a label."""
    marks = Marks.of(experiment)
    opens = [name for name in trial.layout.roles.open_columns if not marks.is_open(name)]
    releases = [name for name in trial.layout.label_columns if marks.is_open(name)]
    if not trial.before.parts or not (opens or releases):
        return None
    source = str(trial.source.id) if trial.source else None
    content = {
        "source": source,
        "wanted": wanted,
        "roles": trial.layout.role_names,
        "opens": opens,
        "releases": releases,
    }
    title = (
        f"Make {', '.join(releases)} a label, releasing it" if releases else f"Show {', '.join(opens)} on sealed rows"
    )
    proposal = reviews.submit(
        actor=actor, experiment=experiment, kind=RoleChange.name, title=title, content=content, may=May.UPLOAD
    )
    return None if proposal.state == State.APPROVED else proposal


def adopt(actor: User, experiment: Experiment, trial: Trial) -> None:
    layout, source = trial.layout, trial.source
    columns.mark_labels(experiment, layout.label_columns)
    columns.mark_open(experiment, layout.roles.open_columns)
    setup = experiment.setups.create(number=experiment.setups.count() + 1, layout=layout.as_json(), author=actor)
    facts = _use(source, setup) if source else {}
    SET_UP.record(experiment, actor, setup=setup.number, checksum=checksum(setup.layout), **facts)
    if source and trial.placement:
        round = rounds.reserve(actor=actor, experiment=experiment, draft=trial.placement, design={"strategy": "upload"})
        source.report["placement"] = [trial.placement.file, round.number]
    if source:
        source.save(update_fields=["setup", "settings", "columns", "rows", "report"])
    if trial.written:
        trial.written.record(setup)
    _submit_file_exclusions(actor, experiment, trial)


def _use(source: Source, setup: Setup) -> dict[str, Any]:
    source.setup = setup
    # A label that a join brings in under another name is still a label.
    is_label = Marks.of(setup.experiment).is_label
    columns.mark_labels(
        setup.experiment, [new for old, new in source.report.get("columns", {}).items() if is_label(old)]
    )
    counts = {name: value for name, value in source.report.items() if isinstance(value, int)}
    return {"source": str(source.id), "sha256": source.sha256, "purpose": source.purpose, **counts}


def _submit_file_exclusions(actor: User, experiment: Experiment, trial: Trial) -> None:
    """Whoever uploaded the file wrote them too, even if someone else put it to use."""
    keys, writers = trial.excluded_in_file, [trial.source.uploader] if trial.source else []
    for earlier in experiment.proposals.filter(kind=FileExclusions.name):
        keys = np.setdiff1d(keys, selections.keys_of(earlier.content["rows"]))
    if len(keys):
        title = f"Keep the file's exclusion of {counted(len(keys))}"
        proposed: dict[str, Any] = {"title": title, "content": {"rows": selections.keep(keys)}, "editors": writers}
        reviews.submit(actor=actor, experiment=experiment, kind=FileExclusions.name, may=May.UPLOAD, **proposed)
