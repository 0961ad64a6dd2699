"""What must hold of an experiment after any action, whatever came before."""

from collections import Counter

from django.apps import apps

from registry.core.table import EXCLUDED, ID, KEY, Side
from registry.ledger import chain
from registry.seal import rows, sides, whole
from registry.seal.models import State

#: Each of these records has exactly one ledger entry, of this kind.
ENTRY_KINDS = {
    "tables.Setup": "table.set-up",
    "tables.TableVersion": "table.built",
    "tables.Decision": "decision.made",
    "seal.Placement": "rows.placed",
    "reviews.Proposal": "proposal.submitted",
    "reviews.Review": "proposal.reviewed",
    "folds.FoldRegistry": "folds.saved",
    "audit.Audit": "audit.finished",
    "plans.PlanVersion": "plan.frozen",
    "release.FinalResult": "final-test.scored",
}
#: The records that can change in place, and the fields that matter.
CHANGEABLE = {
    "seal.Round": ("state", "promised"),
    "reviews.Proposal": ("state", "checksum"),
    "experiments.Membership": ("role", "is_active"),
    "experiments.Experiment": ("self_review",),
    "tables.Source": ("setup",),
    "seal.ColumnMark": (),
    "plans.PlanDraft": (),
    "release.Approval": (),
    "release.Opening": (),
    "release.Submission": (),
}


class Witness:
    """Remembers what an experiment has shown and stored, and objects when its next state contradicts that."""

    def __init__(self, team):
        self.team, self.experiment = team, team.experiment
        self.sides, self.states = {}, {}
        self.exposed_ids, self.tested_ids = set(), {}
        self.stored, self.entries, self.version = None, 0, None

    def check(self):
        ledger = list(chain.entries(self.experiment.id))
        self.each_write_has_its_entry(ledger)
        self.a_round_only_advances_and_is_scored_once(ledger)
        self.nobody_approves_their_own_work_unrecorded(ledger)
        if (version := self.team.version) != self.version:
            self.version, table = version, whole.read(version.file)
            self.the_reconciliation_adds_up(table)
            self.nothing_exposed_is_sealed_again(table)
            self.no_sealed_label_is_in_development(table)

    def each_write_has_its_entry(self, ledger):
        kinds = Counter(entry.kind for entry in ledger)
        assert {model: _all(model).count() for model in ENTRY_KINDS} == {m: kinds[k] for m, k in ENTRY_KINDS.items()}
        stored = [set(_all(model).values_list("pk", *fields)) for model, fields in CHANGEABLE.items()]
        assert stored == self.stored or len(ledger) > self.entries
        self.stored, self.entries = stored, len(ledger)

    def a_round_only_advances_and_is_scored_once(self, ledger):
        scores = Counter(entry.facts["round"] for entry in ledger if entry.kind == "final-test.scored")
        recorded = {it.facts["round"]: it.facts["state"] for it in ledger if it.kind == "final-test.advanced"}
        for number, state in self.experiment.rounds.values_list("number", "state"):
            assert scores[number] in {State.SCORED: [1], State.SPENT: [0, 1]}.get(state, [0])
            assert state == recorded.get(number, State.UNRESERVED)
            assert State.values.index(state) >= State.values.index(self.states.get(number, State.UNRESERVED))
            self.states[number] = state

    def nobody_approves_their_own_work_unrecorded(self, ledger):
        """From the ledger alone, as a reader of the package would."""
        writers, is_allowed = set(), False
        for entry in ledger:
            work = (entry.actor_id, entry.facts.get("proposal"))
            if entry.kind == "self-review.set":
                is_allowed = entry.facts["setting"] == "on"
            elif entry.kind in ("proposal.submitted", "proposal.revised"):
                writers.add(work)
            elif entry.kind == "proposal.reviewed" and (work in writers or entry.facts["self_review"]):
                assert is_allowed
                assert entry.facts["self_review"]

    def the_reconciliation_adds_up(self, table):
        counts = self.version.reconciliation
        excluded = sum(counts["excluded"].values())
        assert counts["development"] + counts["test"] + counts["unassigned"] + excluded == counts["source_rows"]
        assert (counts["source_rows"], excluded) == (table.num_rows, sum(table[EXCLUDED].to_pylist()))
        assert counts["development"] == rows.development(self.version.file, []).num_rows

    def nothing_exposed_is_sealed_again(self, table):
        placed = sides.resolve(self.version.recipe["sides"], table[KEY].to_numpy())
        now = list(zip(table[KEY].to_pylist(), table[ID].to_pylist(), placed.side, placed.round, strict=True))
        for key, name, side, round in now:
            was = self.sides.get(key, Side.UNASSIGNED)
            is_spent = self.states.get(round) == State.SPENT
            assert was in (side, Side.UNASSIGNED) or (was == Side.TEST and is_spent), name
            if side == Side.TEST and was != Side.TEST:
                assert name not in self.exposed_ids
                assert self.tested_ids.setdefault(name, round) == round
            self.sides[key] = side
        self.exposed_ids |= {name for _, name, side, _ in now if side == Side.DEVELOPMENT}

    def no_sealed_label_is_in_development(self, table):
        """No two IDs share a target here, so a test row's target on a development row has leaked."""
        held = {
            row["target"]
            for row in table.select([KEY, ID, "target"]).to_pylist()
            if self.sides[row[KEY]] == Side.TEST and row[ID] not in self.exposed_ids
        }
        shown = rows.development(self.version.file)
        labels = {cell for name in shown.column_names if name.startswith("target") for cell in shown[name].to_pylist()}
        assert held & labels <= {None, CORRECTED_LABEL}


CORRECTED_LABEL = 25.5


def _all(model):
    return apps.get_model(model).objects.all()
