"""The question that a score answers, and what must not cross a boundary for it to do so."""

from enum import StrEnum

from registry.core.roles import Roles


class Claim(StrEnum):
    NEW_ROW = "new-row"
    NEW_GROUP = "new-group"
    NEW_SITE = "new-site"
    NEW_REGION = "new-region"
    FUTURE = "future"

    @classmethod
    def default_for(cls, roles: Roles) -> Claim:
        return cls.NEW_GROUP if roles.group else cls.NEW_ROW

    @property
    def subject(self) -> str:
        """What the model is claimed to work on."""
        return _SUBJECTS[self]

    @property
    def question(self) -> str:
        return f"How well does it predict {self.subject}?"

    @property
    def unit_role(self) -> str | None:
        """The role whose values are this claim's independent units."""
        return _UNIT_ROLES.get(self)

    def protected_columns(self, roles: Roles) -> list[str]:
        """The columns whose values stay on one side of every boundary, unless an experiment names its own."""
        return roles.columns(self.unit_role, "group") if self.unit_role else []


class Task(StrEnum):
    REGRESSION = "regression"
    BINARY = "binary"
    MULTICLASS = "multiclass"


_SUBJECTS = {
    Claim.NEW_ROW: "cases like the training data",
    Claim.NEW_GROUP: "a new subject, plot, event or station",
    Claim.NEW_SITE: "a new site",
    Claim.NEW_REGION: "a new region",
    Claim.FUTURE: "a later period",
}
_UNIT_ROLES = {Claim.NEW_GROUP: "group", Claim.NEW_SITE: "site", Claim.NEW_REGION: "block"}
