from registry.folds import actions
from registry.folds.registries import latest_registry
from registry.seal.rounds import current_round
from tests.team import work


def finish(job):
    work()
    job.refresh_from_db()
    assert job.state == "done", job.error
    return job


def reserve(team, **design):
    """Reserve the final test: from the partition column if there is one, unless the design says otherwise."""
    finish(actions.reserve(**team.by(), design=design))
    return current_round(team.experiment)


def save_folds(team, **design):
    """Save folds: the table's own if it has any, unless the design says otherwise."""
    finish(actions.save_folds(**team.by(), design=design))
    return latest_registry(team.experiment)
