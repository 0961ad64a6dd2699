"""Whether a proposal can be acted on. Each answer is the refusal itself, so that buttons and actions agree."""

from registry.experiments.models import User
from registry.experiments.refusals import Blocked, Forbidden, Refused
from registry.reviews.models import Proposal, State


def wrote(user: User, proposal: Proposal) -> bool:
    return proposal.editors.filter(id=user.id).exists()


def why_not_review(user: User, proposal: Proposal) -> Refused | None:
    if proposal.state != State.PENDING:
        return Blocked(f"This is not waiting for review: it was {proposal.state}.")
    if wrote(user, proposal) and not proposal.experiment.self_review:
        return Forbidden(
            "You wrote or edited this, so someone else must review it. "
            "An owner with nobody to ask can turn on self-review in the settings."
        )
    return None


def why_not_revise(proposal: Proposal) -> Refused | None:
    return None if proposal.is_open else Blocked(f"This was {proposal.state}, and can no longer change.")


def why_not_withdraw(user: User, proposal: Proposal) -> Refused | None:
    if not proposal.rules.can_be_withdrawn:
        return Blocked("This cannot be withdrawn: a reviewer approves or rejects it.")
    if not wrote(user, proposal):
        return Forbidden("Only someone who wrote this can withdraw it. A reviewer can reject it.")
    return why_not_revise(proposal)
