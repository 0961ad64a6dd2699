"""One experiment taken along the whole path, with something of every kind for its pages to show.

scene = Scene(team).opened()    # or .uploaded(), .repaired(), .frozen(), .scored(); each includes those before it
"""

from dataclasses import dataclass, field

from audit.actions import propose_acceptance
from audit.status import latest_audit
from predictors.imports import upload_register
from predictors.serving.actions import check_serving
from registry.evidence import packages, sharing
from registry.evidence.models import Variant
from registry.experiments import members, tokens
from registry.reviews.actions import add_comment
from registry.runs.actions import start_run
from registry.tables import sources
from tests.stages import release
from tests.stages.folds import reserve, save_folds
from tests.stages.plans import amend, freeze
from tests.stages.predictors import add, register_predictors
from tests.stages.runs import run_candidate
from tests.stages.tables import decide, ids_on, propose
from tests.team import PREDICTORS, Team, as_file, plots, work

MISSING_CODE = "-999"
REGRESSION = {"minimum": 0, "maximum": 200, "missing_codes": [MISSING_CODE]}
BY_SITE = {"left_keys": ["site"], "right_keys": ["site"], "relationship": "many-to-one"}


def untidy(table):
    """The table with a column that no model uses, and on each side two blanks and a misspelt category."""
    table = [row | {"remark": f"visit {number % 7}"} for number, row in enumerate(table)]
    for side in ("development", "test"):
        first, second, *_, last = (row for row in table if row["partition"] == side)
        first["target"] = second["slope"] = ""
        last["soil"] = last["soil"].upper()
    return table


@dataclass
class Scene:
    team: Team
    table: list = field(default_factory=lambda: untidy(plots()))
    #: Rows that arrive after the reservation, and stay unassigned.
    late: list = field(default_factory=lambda: [row | {"remark": "late"} for row in plots(6, seed=9)])
    contract: dict = field(default_factory=lambda: REGRESSION)
    #: The secrets of an open invitation, and of a named and an anonymous link.
    invitation: str = ""
    links: list = field(default_factory=list)
    reached: set = field(default_factory=set)

    @property
    def experiment(self):
        return self.team.experiment

    def uploaded(self):
        """A table that is all sealed, a file that was only inspected, and one whose job failed."""
        if self._is_new("uploaded"):
            team = self.team
            team.describe(**self.contract)
            team.upload(self.table, who="reviewer")
            sources.upload(**team.by("reviewer"), file=as_file(self.late), purpose="rows", settings={}, wanted=None)
            team.upload([row | {"stray": 1} for row in self.late], purpose="rows")
            self.invitation = members.invite(**team.by("owner"), role="viewer")[1]
            tokens.issue_token(user=team.analyst, name="notebook")
        return self

    def repaired(self):
        if self.uploaded()._is_new("repaired"):
            reserve(self.team)
            self._repair()
        return self

    def frozen(self):
        """Divided, frozen, amended, run and shared, with a decision still open."""
        if self.repaired()._is_new("frozen"):
            self._plan()
            self._develop()
            self._share()
        return self

    def opened(self):
        if self.frozen()._is_new("opened"):
            release.approve_release(self.team)
            release.fetch(self.team)
            release.call(self.team, "labels")
            self._pack()
        return self

    def scored(self):
        if self.opened()._is_new("scored"):
            release.score(self.team)
            self._pack()
        return self

    def _is_new(self, stage):
        is_new = stage not in self.reached
        self.reached.add(stage)
        return is_new

    def _repair(self):
        team, (_, _, in_test, *_), (_, _, in_development, *_) = self.team, self.ids("test"), self.ids("development")
        value = str(next(row["target"] for row in self.table if row["observation_id"] == in_development))
        decide(team, "exclude", self.ids("test")[0], self.ids("development")[0], reason="target_missing")
        decide(team, "correct", in_test, column="target", value=value)
        decide(team, "recode", column="target", old=MISSING_CODE, value="")
        team.upload([{"site": f"S{n}", "rain": 700 + 31 * n} for n in range(5)], purpose="lookup", join=BY_SITE)

    def _plan(self):
        team = self.team
        add(team, "remark", column="remark", eligibility_status="rejected", decision_reason="Free text")
        register_predictors(team)
        save_folds(team, strategy="group", folds=3, inner_folds=2)
        for warning in latest_audit(self.experiment).findings.unaccepted_warnings():
            team.approve(propose_acceptance(actor=team.analyst, finding=warning, reason="It is as the field was"))
        freeze(team, subgroups=["site"])
        amend(team, budget=12)

    def _develop(self):
        team = self.team
        run = run_candidate(team)
        start_run(**team.by(), ladder=True, model=run.workflow.model)
        live = [{name: row[name] for name in PREDICTORS} for row in plots(30, seed=5)]
        check_serving(**team.by(), file=as_file(live, "live.csv"))
        upload_register(**team.by(), file=as_file("predictor,unit\nrain,mm\n", "register.csv"))
        team.upload(self.late, who="reviewer", purpose="rows")
        proposal = propose(team, "correct", self.ids("test")[3], self.ids("development")[3], column="remark", value="x")
        add_comment(**team.by("reviewer"), subject=proposal.subject, text="Which sheet?")

    def _share(self):
        owner = self.team.by("owner")
        self.links = [sharing.make_link(**owner, name="Journal", anonymous=hide)[1] for hide in (False, True)]
        self._pack()

    def _pack(self):
        work()
        for variant in Variant.values:
            packages.request_package(**self.team.by(), variant=variant)
        work()

    def ids(self, partition):
        return ids_on(self.table, partition)
