"""Shortcuts for tests of tables, the seal and the audit."""

import numpy as np

from audit.status import latest_audit
from registry.core.modelling import marked_sides
from registry.experiments.acting import locked
from registry.seal import rounds, rows, sides
from registry.tables import decisions
from registry.tables.exports import development_rows
from registry.tables.sources import job_of
from tests.team import work


def seal_as_marked(team):
    """Reserve the test that the partition column marks, straight through the seal."""
    table = rows.open_cells(team.experiment, team.version.file, [team.version.roles.partition])
    draft = sides.draft(team.experiment, table, marked_sides(table, team.version.roles))
    with locked(team.experiment):
        round = rounds.reserve(**team.by(), draft=draft, design={"strategy": "imported"})
    work()
    return round


def propose(team, action, *ids, who="analyst", keys=(), selection="", **given):
    picked = decisions.Picked(ids=ids, keys=keys, selection=selection)
    return decisions.propose(**team.by(who), action=action, picked=picked, evidence="The field sheet", **given)


def decide(team, action, *ids, **given):
    return team.approve(propose(team, action, *ids, **given))


def development(team):
    return {row["observation_id"]: row for row in development_rows(team.version).to_pylist()}


def ids_on(table, partition):
    return [row["observation_id"] for row in table if row["partition"] == partition]


def findings(team, severity="error"):
    return {found.check_name: found for found in latest_audit(team.experiment).findings.filter(severity=severity)}


def error_of(source):
    return job_of(source).error


def shuffled(table, seed=1):
    return [table[at] for at in np.random.default_rng(seed).permutation(len(table))]
