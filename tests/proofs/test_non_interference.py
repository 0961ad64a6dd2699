"""Two experiments that differ only in their sealed targets show the same, and no sealed cell is ever quoted."""

import logging
from dataclasses import dataclass, replace

import numpy as np
import pytest
from django.core import mail

from registry.experiments.actions import save_task_card
from registry.seal import rows
from registry.tables import deciding
from tests.proofs import transcripts
from tests.proofs.isolation import EFFORT, rewind_sequences, undone
from tests.proofs.routes import routes
from tests.proofs.scenes import MISSING_CODE, REGRESSION, Scene
from tests.stages import release
from tests.stages.folds import reserve, save_folds
from tests.stages.tables import decide
from tests.team import ROLES, plots

MARKED_NUMBER, MARKED_CLASS, MARKED_REMARK, MARKED_DATE = "86421.75", "quagga", "narwhal", "2087-03-03"
MARKS = (MARKED_NUMBER[:-1], "86,42", MARKED_CLASS, MARKED_REMARK, MARKED_DATE[:7])


@dataclass(frozen=True)
class Task:
    contract: dict
    #: Turns a height into a label.
    label: object
    #: Readable labels that any check would remark on if it saw them: out of range, codes, misspelt, unheard of.
    strange: tuple


TASKS = {
    "regression": Task(REGRESSION, str, (MARKED_NUMBER, MISSING_CODE, "0", MARKED_NUMBER, "-4")),
    "named classes": Task(
        {"type": "binary", "positive_class": "tall", "missing_codes": [MISSING_CODE]},
        lambda height: "tall" if height > 33 else "short",
        (MARKED_CLASS, "Tall", MISSING_CODE, "tall", MARKED_CLASS),
    ),
    "numbered classes": Task(
        {"type": "multiclass", "missing_codes": [MISSING_CODE]},
        lambda height: str((height > 30) + (height > 37)),
        (MARKED_NUMBER, "7", MISSING_CODE, "1"),
    ),
}


def twins(team, task, *, sealed):
    """The same scene twice, but for the targets of the `sealed` partitions and of the rows that come late."""

    def labelled(table, partitions, strange):
        return [
            row
            | ({"remark": MARKED_REMARK} if row["partition"] in partitions else {})
            | ({"target": task.label(row["target"])} if row["target"] else {})
            | (
                {"target": strange[n % len(strange)]}
                if row["target"] and strange and row["partition"] in partitions
                else {}
            )
            for n, row in enumerate(table)
        ]

    scene = Scene(team, contract=task.contract)
    return [
        replace(
            scene,
            table=labelled(scene.table, sealed, strange),
            late=labelled(scene.late, ("development", "test"), strange),
            reached=set(),
        )
        for strange in ((), task.strange)
    ]


@pytest.fixture
def watch(team, settings, caplog):
    """Takes a scene through stages and returns all that it showed. The database is then as it was.

    Each stage names the roles that read it. With more effort, every role reads every stage.
    """
    settings.EMAIL_ENABLED = True
    for logger in ("foldlock", "registry.jobs", "django"):
        caplog.set_level(logging.INFO, logger)

    def through(scene, readers_by_stage, among=None):
        shown = {}
        with undone():
            rewind_sequences()
            mail.outbox.clear()
            caplog.clear()
            for stage, readers in readers_by_stage.items():
                getattr(scene, stage)()
                for role in ROLES if EFFORT > 1 else readers:
                    shown |= {f"{stage}, {at}": text for at, text in transcripts.shown_to(role, scene, among).items()}
            if "opened" in scene.reached:
                for format in ("csv", "parquet"):
                    shown[format] = transcripts.as_text(release.call(scene.team, "predictors", format=format))
            return shown | transcripts.said_aside(scene, caplog)

    return through


def assert_alike(plain, strange):
    assert transcripts.differences(plain, strange) == {}
    assert transcripts.quoting(strange, MARKS) == []


@pytest.mark.parametrize("task", TASKS if EFFORT > 1 else ["numbered classes"])
def test_a_fresh_upload_shows_nothing_of_any_target(team, watch, task):
    scenes = twins(team, TASKS[task], sealed=("development", "test"))
    assert_alike(*(watch(scene, {"uploaded": ["owner"]}) for scene in scenes))


@pytest.mark.parametrize(
    ("task", "readers"),
    [
        ("regression", {"frozen": [], "opened": ["analyst"]}),
        ("named classes", {"frozen": ["reviewer"], "opened": ["viewer"]}),
        *[("numbered classes", {"frozen": [], "opened": []})] * (EFFORT > 1),
    ],
)
def test_nothing_shown_before_or_after_the_predictors_leave_depends_on_the_tests_targets(team, watch, task, readers):
    plain, strange = (watch(scene, readers) for scene in twins(team, TASKS[task], sealed=("test",)))
    assert_alike(plain, strange)
    assert [place for place in transcripts.quoting(plain, ["R0-0"]) if ", viewer:" in place or ":shared" in place] == []
    assert plain["email"]
    assert "is not a column" in plain["jobs"]


class Deliveries(Scene):
    """A target derived from when each job finished, which is also when its label became known."""

    def divided(self):
        team, card = self.team, self.experiment.task_card()
        save_task_card(**team.by(), based_on=card.number, changes={"claim": "future", "cutoff": "2024-08-01"})
        team.describe(maturity=2)
        derivation = {"kind": "duration", "start": "date", "end": "finished", "unit": "days"}
        team.upload(self.table, roles={"target": "days", "label_time": "finished"}, derivation=derivation)
        reserve(team, strategy="date", start="2024-08-01")
        decide(team, "correct", self.ids("test")[2], column="date", value="2024-10-20")
        save_folds(team, strategy="forward", folds=2)


def deliveries(*strange):
    table = []
    for n, row in enumerate(plots()):
        is_test = row["date"] >= "2024-08-01"
        finished = str(np.datetime64(row["date"]) + np.timedelta64(1 + n % 5, "D"))
        table.append(
            {name: row[name] for name in ("observation_id", "date", "slope")}
            | {"partition": "test" if is_test else "development"}
            | {"finished": strange[n % len(strange)] if is_test and strange else finished}
        )
    return table


def test_no_cutoff_or_correction_tells_a_sealed_outcome_or_label_time(team, watch):
    among = [route for route in routes() if route.app in ("audit", "folds") or route.name.endswith("tables:row")]
    tables = deliveries(), deliveries("2023-05-05", MARKED_DATE, "2024-08-02")
    assert_alike(*(watch(Deliveries(team, table), {"divided": ["analyst"]}, among) for table in tables))


class TestAPlantedLeakIsCaught:
    def repaired(self, team, watch, *names):
        among = [route for route in routes() if route.name in names]
        return [
            watch(scene, {"repaired": ["analyst"]}, among)
            for scene in twins(team, TASKS["regression"], sealed=("test",))
        ]

    def test_as_a_quoted_cell(self, team, watch, monkeypatch):
        monkeypatch.setattr(rows, "_is_development", lambda table: np.ones(table.num_rows, bool))
        _, strange = self.repaired(team, watch, "tables:download")
        assert len(transcripts.quoting(strange, [MARKED_NUMBER])) >= 2

    def test_as_a_count_that_quotes_nothing(self, team, watch, monkeypatch):
        correct = deciding.correct
        monkeypatch.setattr(deciding, "correct", lambda *given, sealed, blind: correct(*given, sealed=sealed, blind=()))
        plain, strange = self.repaired(team, watch, "api:audit:audit")
        assert transcripts.differences(plain, strange)
        assert transcripts.quoting(strange, MARKS) == []
