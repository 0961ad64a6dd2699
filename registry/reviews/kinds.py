"""What an app says about its own kind of proposal. Apps subclass `Kind` in their `proposals.py`."""

from typing import Any, ClassVar

lazy from registry.reviews.models import Proposal, Review

KINDS: dict[str, Kind] = {}


class Kind:
    name: ClassVar[str]
    label: ClassVar[str]
    #: Shows what is proposed, inside the review page.
    template: ClassVar[str]
    #: False for what nobody wrote by hand: it cannot be withdrawn or returned, only approved or rejected.
    can_be_withdrawn: ClassVar[bool] = True

    def __init_subclass__(cls) -> None:
        KINDS[cls.name] = cls()

    def apply(self, review: Review) -> None:
        """Make the change, under the experiment's lock. Raising `Blocked` undoes the approval too."""
        raise NotImplementedError

    def rejected(self, review: Review) -> None:
        """Undo whatever stood only while the proposal was open."""

    def context(self, proposal: Proposal, may: dict[str, bool]) -> dict[str, Any]:
        """What `template` needs, for a reader with these abilities."""
        return {}

    def options(self, proposal: Proposal) -> dict[str, str]:
        """Boxes that a reviewer may tick on approving, as name and label."""
        return {}

    def warning(self, proposal: Proposal) -> str:
        """A consequence that cannot be undone. A proposal that has one is never approved in a batch."""
        return ""

    def revise_url(self, proposal: Proposal) -> str:
        return ""
