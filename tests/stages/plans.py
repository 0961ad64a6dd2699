from registry.plans import actions
from registry.plans.drafts import current_draft
from registry.plans.frozen import latest_plan
from tests.stages.folds import reserve, save_folds
from tests.stages.predictors import register_predictors

REASONS = {"why": "A better idea", "evidence_known": "Development scores", "independence": "None that we know of"}


def ready(team, table=None, **contract):
    """Everything up to the freeze. Keywords go into the target contract."""
    team.describe(**contract)
    team.upload(table)
    reserve(team)
    register_predictors(team)
    save_folds(team)


def draft(team, who="analyst", **choices):
    return actions.save_draft(**team.by(who), based_on=current_draft(team.experiment).number, changes=choices)


def freeze(team, **choices):
    """Freeze the first plan, getting ready for it if there is no table yet."""
    if not team.version:
        ready(team)
    draft(team, **choices)
    team.approve(actions.submit_plan(**team.by()))
    return latest_plan(team.experiment)


def amend(team, options=("spend",), **choices):
    """Freeze the next version. By default the reviewer agrees to spend a test that has been opened."""
    draft(team, **choices)
    team.approve(actions.submit_plan(**team.by(), **REASONS, acknowledge_spending=True), options=options)
    return latest_plan(team.experiment)
