from registry.runs import actions, listing
from tests.team import work


def run_candidate(team, model=None, **wanted):
    """Fit a built-in model on the saved folds, and return its run. By default a linear or logistic one."""
    model = model or ("linear" if team.experiment.contract().type == "regression" else "logistic")
    run = actions.start_run(**team.by(), model=model, **wanted)
    work()
    return listing.runs_of(team.experiment).get(id=run.id)
