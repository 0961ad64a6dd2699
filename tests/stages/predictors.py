from predictors import actions
from predictors.register import Register
from tests.team import PREDICTORS, work

ELIGIBLE = {
    "available_at_prediction_time": True,
    "eligibility_status": "eligible",
    "scientific_rationale": "It varies with how well the sward grows",
}


def add(team, name, **changes):
    """One predictor, eligible unless the changes say otherwise."""
    return actions.add_predictor(**team.by(), changes={"predictor": name} | ELIGIBLE | changes)


def register_predictors(team, columns=PREDICTORS):
    """Make these columns eligible, and the primary feature set. It works with or without a table."""
    register = Register(team.experiment)
    for column in columns:
        if column not in register.contents:
            add(team, column, column=column)
    based_on = register.primary.number if register.primary else None
    chosen = actions.save_feature_set(
        **team.by(), name="primary", based_on=based_on, changes={"predictors": list(columns)}
    )
    work()
    return chosen
