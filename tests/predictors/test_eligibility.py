import pytest

from predictors import actions
from predictors.register import Register, audit_inputs, snapshot
from registry.core.errors import InputError
from registry.experiments.refusals import Forbidden, Locked
from registry.experiments.versions import Stale
from registry.jobs.models import Job
from registry.seal.columns import Marks
from tests.stages.predictors import ELIGIBLE, add, register_predictors
from tests.team import Team, plots

BARS = [{"available_at_prediction_time": False}, {"role": "suspected leakage"}, {"quality_gate": "fail"}]


def entry(team, name):
    return next(entry for entry in Register(team.experiment).entries if entry.predictor == name)


def change(team, name, **changes):
    current = entry(team, name)
    return actions.save_predictor(
        **team.by(), predictor_id=current.subject_id, based_on=current.number, changes=changes
    )


def choose(team, *names, name="primary", based_on=None, **more):
    return actions.save_feature_set(
        **team.by(), name=name, based_on=based_on, changes={"predictors": list(names), **more}
    )


def sets(team):
    return {chosen["name"]: chosen["columns"] for chosen in snapshot(team.experiment)["feature_sets"]}


@pytest.mark.parametrize("bar", [*BARS, {"available_at_prediction_time": None}, {"scientific_rationale": " "}])
def test_a_barred_or_unanswered_predictor_cannot_be_eligible(team, bar):
    with pytest.raises(InputError, match="cannot be eligible"):
        add(team, "ndvi", **bar)
    assert not team.experiment.predictors.exists()


def test_a_status_needs_a_reason(team):
    with pytest.raises(InputError, match="Say why it is rejected"):
        add(team, "ndvi", eligibility_status="rejected")


@pytest.mark.parametrize("bar", BARS)
def test_bad_news_blocks_a_predictor_and_takes_it_out_of_every_set(team, bar):
    register_predictors(team)
    choose(team, "ndvi", "soil", name="small")
    saved = change(team, "ndvi", **bar)
    assert saved.entries[0].eligibility_status == "blocked"
    assert sets(team) == {"primary": ["slope", "soil"], "small": ["soil"]}
    assert len(saved.consequences) == 3


def test_a_set_follows_a_new_name_but_not_a_new_column(team):
    register_predictors(team)
    change(team, "ndvi", predictor="greenness")
    change(team, "slope", column="birth_weight")
    assert Register(team.experiment).primary.predictors == ["greenness", "soil"]
    assert sets(team) == {"primary": ["ndvi", "soil"]}


@pytest.mark.parametrize("second", [{"name": "Birth Weight"}, {"name": "size", "column": "BIRTH_WEIGHT"}])
def test_a_second_entry_cannot_vouch_for_a_rejected_column(team, second):
    add(team, "birth_weight", eligibility_status="rejected", decision_reason="Known too late")
    with pytest.raises(InputError, match="already speaks for the column"):
        add(team, **second)


def test_only_eligible_predictors_enter_a_set(team):
    add(team, "ndvi", eligibility_status="proposed")
    with pytest.raises(InputError) as refusal:
        choose(team, "ndvi", "unheard of")
    assert refusal.value.problems == ["“ndvi”: its status is proposed.", "“unheard of”: it is not in the register."]


@pytest.mark.parametrize("lag", [False, True])
def test_the_target_is_no_predictor_even_as_a_lag(team, lag):
    team.upload()
    with pytest.raises(InputError, match="is the target"):
        add(team, "height", column="Target", lag_of_target=lag)


def test_a_lag_is_a_label_column_for_good(team):
    add(team, "last_height", lag_of_target=True)
    assert Marks.of(team.experiment).is_label("last_height")
    assert audit_inputs(team.experiment)["lags"] == ["last_height"]
    assert change(team, "last_height", lag_of_target=False).entries[0].eligibility_status == "blocked"


def test_a_column_that_is_on_show_cannot_be_declared_a_lag(team):
    team.upload()
    with pytest.raises(Locked):
        add(team, "site", lag_of_target=True)
    assert not team.experiment.predictors.exists()


def test_a_member_that_becomes_the_target_is_never_handed_on(team):
    register_predictors(team)
    team.upload(plots(), roles={"target": "slope"})
    assert sets(team) == {"primary": ["ndvi", "soil"]}
    assert not audit_inputs(team.experiment)["register"]["slope"]["eligible"]


def test_columns_are_handed_on_as_the_table_spells_them(team):
    register_predictors(team, ["NDVI"])
    team.upload()
    assert sets(team) == {"primary": ["ndvi"]}


def test_the_audit_hears_of_the_register_only_once_there_is_a_set(team):
    add(team, "ndvi", minimum=-1, maximum=1)
    assert audit_inputs(team.experiment) == {
        "register": None,
        "ranges": {"ndvi": [-1, 1]},
        "lags": [],
        "feature_columns": [],
    }


def test_prose_changes_the_checksum_but_asks_for_no_new_audit(team):
    team.upload()
    register_predictors(team)
    before = snapshot(team.experiment)["checksum"]
    change(team, "ndvi", scientific_rationale="Greener swards are taller")
    assert snapshot(team.experiment)["checksum"] != before
    assert not Job.objects.filter(state="queued").exists()
    change(team, "ndvi", maximum=1)
    assert Job.objects.filter(state="queued", name="refresh").exists()


def test_there_is_one_primary_set(team):
    register_predictors(team)
    choose(team, "soil", name="small", primary=True)
    assert [(chosen.name, chosen.primary) for chosen in Register(team.experiment).sets] == [
        ("small", True),
        ("primary", False),
    ]


def test_a_stale_write_is_refused_with_both_versions(team):
    first = add(team, "ndvi")
    change(team, "ndvi", unit="index")
    with pytest.raises(Stale) as stale:
        actions.save_predictor(**team.by("owner"), predictor_id=first.subject_id, based_on=1, changes={"unit": "none"})
    assert [(found.before, found.after) for found in stale.value.differences] == [("index", "none")]


def test_a_gate_is_answered_for_a_whole_family(team):
    for name, family in (("ndvi", "spectral"), ("red", "spectral"), ("slope", "terrain")):
        add(team, name, family=family)
    actions.edit_predictors(**team.by(), seen=None, family="spectral", changes={"support_gate": "pass"})
    assert [entry.support_gate for entry in Register(team.experiment).entries] == ["pass", "pass", "not assessed"]


def test_one_barred_predictor_stops_a_whole_batch(team):
    ids = [
        add(team, name, eligibility_status="proposed", role=role).subject_id
        for name, role in (("a", ""), ("b", "suspected leakage"))
    ]
    with pytest.raises(InputError, match="“b”: It cannot be eligible"):
        actions.edit_predictors(**team.by(), seen=None, ids=ids, changes=ELIGIBLE)
    assert entry(team, "a").eligibility_status == "proposed"


def test_a_reviewer_cannot_write_the_register(team):
    with pytest.raises(Forbidden):
        actions.add_predictor(**team.by("reviewer"), changes={"predictor": "ndvi"})


def test_a_copy_has_the_same_register(team):
    register_predictors(team)
    other = Team.gather()
    actions.copy_register(**other.by(), source=team.experiment)
    assert snapshot(other.experiment)["checksum"] == snapshot(team.experiment)["checksum"]


def test_a_renamed_entry_keeps_the_column_that_was_its_namesake(team):
    team.upload()
    add(team, "ndvi")
    choose(team, "ndvi")
    change(team, "ndvi", predictor="greenness")
    assert sets(team) == {"primary": ["ndvi"]}


def test_a_reversed_verdict_does_not_keep_its_old_reason(team):
    add(team, "ndvi", eligibility_status="rejected", decision_reason="Too cloudy")
    assert change(team, "ndvi", eligibility_status="eligible").entries[0].decision_reason == ""


def test_a_lag_declared_before_the_upload_is_sealed_under_its_name_with_the_unit(team):
    add(team, "last height", unit="cm", lag_of_target=True)
    assert Marks.of(team.experiment).is_label("last_height_cm")
