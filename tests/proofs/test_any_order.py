"""Uploads, role changes, decisions, amendments, approvals and releases, by anyone and in any order."""

from contextlib import ExitStack, suppress

import pytest
from django.http import Http404
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

from audit.actions import propose_acceptance
from audit.status import latest_audit
from registry.core.errors import InputError
from registry.core.table import KEY, SIDE, Side
from registry.experiments import actions as experiments
from registry.experiments import members
from registry.experiments.refusals import Refused
from registry.folds import actions as folds
from registry.ledger import chain
from registry.plans.actions import submit_plan
from registry.release import requesting
from registry.release.standing import Standing
from registry.reviews import actions as reviews
from registry.seal import rows
from registry.tables import sources
from tests.proofs.invariants import CORRECTED_LABEL, Witness
from tests.proofs.isolation import EFFORT, undone
from tests.stages import plans, release
from tests.stages.predictors import register_predictors
from tests.stages.tables import propose
from tests.team import ROLES, plots, work

REFUSALS = (Refused, InputError, Http404)


def batch(number, size, **cells):
    """Rows whose targets no other batch has."""
    table = plots(size, seed=number)
    return [
        row | {"target": round(row["target"], 1) + (number * 100 + n + 1) / 1e5} | cells for n, row in enumerate(table)
    ]


FIRST, SECOND, THIRD = batch(0, 48), batch(1, 12), batch(2, 12, partition="test", fold="")
LABELS = [{"observation_id": row["observation_id"], "target": row["target"]} for row in (*FIRST, *SECOND, *THIRD)]
UPLOADS = [
    ("test", THIRD),
    ("rows", SECOND),
    ("table", FIRST[::-1]),
    ("table", FIRST[12:]),
    ("table", [*FIRST, *SECOND]),
    ("table", [*FIRST, *FIRST[:6]]),
    ("table", [row | {"partition": "test" if row["fold"] == 1 else "development"} for row in FIRST]),
    ("rows", FIRST[:9]),
    ("test", FIRST[:9]),
    ("test", SECOND),
    ("test", [row | {"target": ""} for row in THIRD]),
    ("labels", LABELS),
]
JOINS = [
    ([{"site": f"S{n}", "rain": 700 + 31 * n} for n in range(5)], "site"),
    (LABELS, "observation_id"),
    (
        list({row["site"]: {"site": row["site"], **label} for row, label in zip(FIRST, LABELS, strict=False)}.values()),
        "site",
    ),
]
COLUMN_ROLES = [
    {"source_keys": ["soil"]},
    {"target": "slope"},
    {"target": "target"},
    {"block": "target"},
    {"id": ["group"]},
]
DECISIONS = [
    {"action": "assign", "side": "test"},
    {"action": "assign", "side": "development"},
    {"action": "exclude", "reason": "outside_domain"},
    {"action": "reinstate"},
    {"action": "renumber"},
    {"action": "correct", "column": "target", "value": str(CORRECTED_LABEL)},
    {"action": "recode", "column": "target", "old": str(FIRST[0]["target"]), "value": ""},
    {"action": "recode", "column": "soil", "old": "peat", "value": "clay"},
]
RESERVATIONS = [
    {},
    {"strategy": "group", "fraction": 0.4},
    {"strategy": "random", "fraction": 1},
    {"strategy": "later"},
]

one_of = st.sampled_from
someone = one_of(["analyst", "owner", "analyst", "owner", "reviewer"])


class AnyOrder(RuleBasedStateMachine):
    def __init__(self, team, reached):
        super().__init__()
        self.team, self.reached, self.witness = team, reached, Witness(team)
        self.cleanup = ExitStack()
        self.cleanup.enter_context(undone())
        team.experiment.refresh_from_db()
        self.witness.check()

    def teardown(self):
        with self.cleanup:
            assert chain.verify(self.team.experiment.id).problems == []

    def attempt(self, action, /, *given, **named):
        """A refusal is a fine answer. Any other error, in the action or in a job, fails the test."""
        with suppress(*REFUSALS):
            action(*given, **named)
        work()
        self.witness.check()
        self.reached.update(self.witness.states.items())

    @rule(who=someone, upload=one_of(UPLOADS))
    def upload(self, who, upload):
        self.attempt(self.team.upload, upload[1], who, upload[0])

    @rule(who=someone, join=one_of(JOINS))
    def join(self, who, join):
        spec = {"left_keys": [join[1]], "right_keys": [join[1]], "relationship": "many-to-one"}
        self.attempt(self.team.upload, join[0], who, "lookup", join=spec)

    @rule(who=someone, change=one_of([*COLUMN_ROLES, {"target": "fold", "fold": None}]))
    def change_column_roles(self, who, change):
        wanted = {"roles": self.team.version.role_names | change}
        self.attempt(sources.request_change, **self.team.by(who), wanted=wanted)

    @rule(member=one_of(["analyst", "reviewer", "viewer"]), role=one_of([*ROLES, None]))
    def change_membership(self, member, role):
        self.attempt(members.remove_member, **self.team.by("owner"), user=getattr(self.team, member))
        if role:
            self.attempt(members.add_member, **self.team.by("owner"), username=member, role=role)

    @rule(on=st.booleans())
    def set_self_review(self, on):
        self.attempt(experiments.configure, **self.team.by("owner"), self_review=on)

    @rule(who=someone, decision=one_of(DECISIONS), side=one_of(Side), reviewer=one_of(["reviewer", "owner", None]))
    def decide(self, who, decision, side, reviewer):
        table = rows.open_cells(self.team.experiment, self.team.version.file)
        keys = table[KEY].to_numpy()[table[SIDE].to_numpy() == side][-3:]
        self.attempt(propose, self.team, who=who, keys=keys, **decision)
        self.settle(reviewer)

    @rule(who=someone, design=one_of(RESERVATIONS))
    def reserve(self, who, design):
        self.attempt(folds.reserve, **self.team.by(who), design=design, with_folds=True)

    @rule(who=someone, change=one_of([{"budget": 7}, {"budget": 9}, {"tuning": "By hand"}]), editorial=st.booleans())
    def amend(self, who, change, editorial):
        self.attempt(plans.draft, self.team, who, **change)
        self.attempt(submit_plan, **self.team.by(who), **plans.REASONS, editorial=editorial, acknowledge_spending=True)

    @rule(who=someone, model=one_of(["linear", "tree", None]))
    def request(self, who, model):
        action, wanted = (requesting.request_release, {"model": model}) if model else (requesting.request_labels, {})
        self.attempt(action, **self.team.by(who), reason="It did best", **wanted)

    @rule(
        who=one_of(["reviewer", "owner", "analyst"]), outcome=one_of(["approved", "approved", "returned", "rejected"])
    )
    def review(self, who, outcome):
        self.settle(who, outcome)

    @rule(who=someone, scope=one_of(["score", "predictors", "labels"]), guess=one_of([None, 30, 31]))
    def call(self, who, scope, guess):
        file = guess and scope == "score" and release.guesses(THIRD if len(self.witness.states) > 1 else FIRST, guess)
        self.attempt(self.release, scope, who, file or None)

    @rule(steps=st.integers(1, 3))
    def move_on(self, steps):
        """What an honest team would do next, so that the other rules meet every state of every round."""
        for _ in range(steps):
            self.next_step(Standing(self.team.experiment))

    def next_step(self, standing):
        owner, round = self.team.by("owner"), standing.round
        if round.is_over or round.state == "unreserved":
            fresh = batch(2 + len(self.witness.states) * 10, 12, partition="test", fold="")
            self.attempt(self.team.upload, THIRD if round.number == 1 else fresh, "owner", "test")
        elif not standing.plan or standing.plan.round != round or (standing.obstacles("score") and standing.workflow):
            self.make_ready()
            self.attempt(submit_plan, **owner, **plans.REASONS, acknowledge_spending=True)
            self.settle("reviewer")
        elif not standing.approvals("score"):
            self.attempt(requesting.request_release, **owner, reason="It did best", model="linear")
            self.settle("reviewer")
        else:
            who = standing.approvals("score")[0].requester.username
            self.attempt(self.release, "score" if standing.opening else "predictors", who, None)

    def make_ready(self):
        experiment = self.team.experiment
        self.attempt(folds.save_folds, **self.team.by("owner"), design={"strategy": "group", "folds": 2})
        for warning in latest_audit(experiment).findings.unaccepted_warnings():
            self.attempt(propose_acceptance, actor=self.team.owner, finding=warning, reason="It is as the field was")
        for proposal in experiment.proposals.filter(state="pending").exclude(kind="plan"):
            self.settle("reviewer", proposal=proposal)

    def settle(self, who, outcome="approved", proposal=None):
        proposal = proposal or self.team.experiment.proposals.filter(state="pending").last()
        if who and proposal:
            options = ["editorial"] if proposal.content.get("prose_only") else ["spend"]
            verdict = {"outcome": outcome, "checksum": proposal.checksum, "comment": "Read", "options": options}
            self.attempt(reviews.review, actor=getattr(self.team, who), proposal=proposal, **verdict)

    def release(self, scope, who, predictions):
        answer = release.call(self.team, scope, who, predictions)
        assert answer.status_code < 500
        last = chain.entries(self.team.experiment.id).filter(kind="final-test.access").last()
        assert (last.facts["scope"], last.facts["outcome"] == "granted") == (scope, answer.status_code < 300) or (
            answer.status_code in (403, 404) and last.facts["outcome"] == "refused"
        )


def uploaded(team):
    team.describe()
    team.upload(FIRST)
    register_predictors(team)


def approved(team):
    uploaded(team)
    folds.reserve(**team.by(), design={}, with_folds=True)
    work()
    for warning in latest_audit(team.experiment).findings.unaccepted_warnings():
        team.approve(propose_acceptance(actor=team.analyst, finding=warning, reason="It is a small table"))
    release.approve_release(team)


def scored(team):
    approved(team)
    release.score(team)


@pytest.mark.parametrize(
    ("start", "must_reach"),
    [
        (uploaded, {(1, "sealed")}),
        (approved, {(1, "opened"), (1, "scored"), (1, "spent")}),
        (scored, {(1, "spent"), (2, "sealed"), (2, "scored")}),
    ],
)
def test_the_seal_holds_in_any_order_of_actions(team, start, must_reach):
    start(team)
    reached = set()
    effort = settings(
        max_examples=3 * EFFORT,
        stateful_step_count=12 if EFFORT == 1 else 30,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: AnyOrder(team, reached), settings=effort)
    print(sorted(reached))
    assert reached >= must_reach
