"""Starting an experiment from another one's descriptions, with none of its data, people or history."""

from django.db import transaction

from predictors.actions import copy_register
from registry.evidence.verdicts import record_of
from registry.experiments import actions
from registry.experiments.acting import Event
from registry.experiments.models import Experiment, User
from registry.experiments.permissions import May, authorise
from registry.plans.actions import copy_draft
from registry.plans.frozen import stage_now
from registry.plans.models import Stage

COPIED = Event("experiment.copied", "filled the experiment in from a template")


@transaction.atomic
def copy_experiment(*, actor: User, source: Experiment, title: str) -> Experiment:
    authorise(actor, source, May.READ)
    card, contract = source.task_card(), source.contract()
    copy = actions.create_experiment(actor=actor, title=title, claim=card.claim)
    # A copy of a copy is still a second attempt.
    was_opened = stage_now(source) == Stage.AFTER_TEST or bool(record_of(source).counts["copied after opening"])
    COPIED.record(copy, actor, test_was_opened=was_opened)
    actions.save_task_card(actor=actor, experiment=copy, based_on=1, changes=card.content())
    actions.save_contract(actor=actor, experiment=copy, based_on=0, changes=contract.content())
    actions.add_reasons(actor=actor, experiment=copy, reasons=source.own_reasons)
    copy_register(actor=actor, source=source, experiment=copy)
    copy_draft(actor=actor, source=source, experiment=copy)
    return copy
