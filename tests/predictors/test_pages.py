import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from predictors.register import Register
from predictors.steps import predictors_step
from predictors.wording import advice
from tests.stages.predictors import add, register_predictors
from tests.team import Team, as_file


def contents(team):
    return Register(team.experiment).contents


def form_data(page, **changes):
    return {field.name: field.value() for field in page.context["form"] if field.value() not in (None, False)} | changes


def test_ticks_and_one_rationale_give_the_primary_feature_set(team):
    team.upload()
    data = {
        "version": 0,
        "known": ["ndvi", "soil"],
        "rationale": "They track growth",
        "rationale:soil": "Peat is wet",
        "rationale:slope": "Perhaps",
    }
    team.pages().post(team.url("predictors:start"), data)
    assert Register(team.experiment).primary.predictors == ["ndvi", "soil"]
    assert [contents(team)[name]["scientific_rationale"] for name in ("ndvi", "soil")] == [
        "They track growth",
        "Peat is wet",
    ]
    assert [contents(team)["slope"][name] for name in ("eligibility_status", "scientific_rationale")] == [
        "proposed",
        "Perhaps",
    ]
    assert not predictors_step(team.experiment).blockers


def test_the_quick_start_keeps_what_was_typed_when_it_refuses(team):
    team.upload()
    page = team.pages().post(
        team.url("predictors:start"), {"version": 0, "known": ["ndvi", "soil"], "rationale:soil": "Peat is wet"}
    )
    assert "Give a rationale" in page.text
    assert 'value="Peat is wet"' in page.text
    assert not contents(team)


def test_a_column_known_too_late_enters_no_set_by_any_route(team):
    team.upload()
    late = add(team, "slope", available_at_prediction_time=False, eligibility_status="proposed")
    pages, api, seen, eligible = team.pages(), team.api(), late.pk, {"eligibility_status": "eligible"}
    form = form_data(pages.get(late.get_absolute_url()), available_at_prediction_time="false", **eligible)
    refused_pages = [
        pages.post(late.get_absolute_url(), form),
        pages.post(team.url("predictors:start"), {"version": seen, "known": "slope", "rationale": "x"}),
        pages.post(team.url("predictors:register"), {"version": seen, "ticked": late.subject_id, **eligible}),
        pages.post(team.url("predictors:new-feature-set"), {"version": 0, "name": "all", "predictors": "slope"}),
    ]
    refused_calls = [
        api.patch(team.url("api:predictors:predictor", late.subject_id), {"version": 1, **eligible}),
        api.post(team.url("api:predictors:batch"), {"revision": seen, "ids": [late.subject_id], "changes": eligible}),
        api.post(
            team.url("api:predictors:start"), {"revision": seen, "known": ["slope"], "rationales": {"slope": "x"}}
        ),
        api.post(team.url("api:predictors:feature-sets"), {"name": "all", "predictors": ["slope"]}),
    ]
    assert all("not known when the prediction is made" in answer.text for answer in refused_pages + refused_calls)
    assert (Register(team.experiment).sets, team.experiment.predictor_entries.count()) == ([], 1)


def test_two_editors_of_one_entry_both_keep_their_text(team):
    entry, pages = add(team, "ndvi"), team.pages()
    mine = form_data(pages.get(entry.get_absolute_url()), source="Mine")
    team.api("owner").patch(team.url("api:predictors:predictor", entry.subject_id), {"version": 1, "unit": "Theirs"})
    stale = pages.post(entry.get_absolute_url(), mine)
    assert "Nothing was saved" in stale.text
    pages.post(entry.get_absolute_url(), form_data(stale))
    assert (contents(team)["ndvi"]["source"], contents(team)["ndvi"]["unit"]) == ("Mine", "Theirs")


def test_a_stale_grid_overwrites_nothing(team):
    entry = add(team, "ndvi")
    team.api("owner").patch(team.url("api:predictors:predictor", entry.subject_id), {"family": "Theirs"})
    page = team.pages().post(
        team.url("predictors:register"), {"version": entry.pk, "ticked": entry.subject_id, "family": "Mine"}
    )
    assert [(found.before, found.after) for found in page.context["form"].conflicts] == [("Theirs", "Mine")]
    assert contents(team)["ndvi"]["family"] == "Theirs"


def test_the_grid_sorts_and_filters(team):
    for name, family in (("red", "spectral"), ("slope", "terrain"), ("Swir", "spectral")):
        add(team, name, family=family)
    page = team.pages("viewer").get(team.url("predictors:register"), {"family": "spectral", "sort": "-name"})
    assert [row.name for row in page.context["page"]] == ["Swir", "red"]


@pytest.mark.parametrize(
    "name", ["predictors:register", "predictors:start", "predictors:feature-sets", "api:predictors:predictors"]
)
def test_queries_do_not_grow_with_the_register(team, name):
    team.upload()
    client, counts = team.api() if name.startswith("api") else team.pages(), []
    for columns in (["ndvi"], list("abcdef")):
        register_predictors(team, columns)
        with CaptureQueriesContext(connection) as queries:
            assert client.get(team.url(name)).status_code == 200
        counts.append(len(queries))
    assert counts[1] <= counts[0]


def test_an_import_is_previewed_again_after_its_mapping_is_changed(team):
    pages, file = team.pages(), as_file("Größe,why\nndvi,green\n".encode("cp1252"))
    url = pages.post(team.url("predictors:import"), {"file": file}).url
    assert "encoding" in pages.get(url).context["reading"].errors
    data = {"field:Größe": "predictor", "version": 0, "import": ""}
    preview = pages.post(f"{url}?encoding=cp1252", data)
    assert not contents(team)
    pages.post(f"{url}?encoding=cp1252", data | {"previewed": preview.context["previewed"]})
    assert list(contents(team)) == ["ndvi"]
    assert team.pages("owner").get(url).status_code == 404


def test_history_and_comments_are_shown_with_the_entry(team):
    entry = add(team, "ndvi")
    team.api().patch(team.url("api:predictors:predictor", entry.subject_id), {"unit": "index"})
    team.pages("reviewer").post(team.url("predictors:comment", entry.subject_id), {"text": "Which product?"})
    versions = team.api().get(team.url("api:predictors:versions", entry.subject_id)).json()["results"]
    assert versions[0]["differences"] == [{"field": "unit", "before": "", "after": "index"}]
    assert "Which product?" in team.pages("viewer").get(entry.get_absolute_url()).text


def test_an_alternative_set_can_be_removed_but_not_the_primary(team):
    register_predictors(team)
    api = team.api()
    assert (
        api.post(team.url("api:predictors:feature-sets"), {"name": "small", "predictors": ["soil"]}).status_code == 201
    )
    assert [api.delete(team.url("api:predictors:feature-set", name)).status_code for name in ("small", "primary")] == [
        204,
        409,
    ]


def test_advice_names_what_a_register_lacks(db):
    team = Team.gather(claim="new-site")
    add(team, "ndvi", family="field")
    add(team, "site code", family="field", role="identifier")
    assert [text[:20] for text in advice(Register(team.experiment))] == [
        "Nothing has been rej",
        "Every eligible predi",
        "“site code” seems to",
    ]


def test_many_predictors_are_edited_by_keyboard(team, browse):
    register_predictors(team)
    page = browse(team.analyst)
    page.goto(team.url("predictors:register"))
    page.get_by_label("ndvi", exact=True).focus()
    for key in ("Shift+ArrowDown", "e", "Tab", "n"):
        page.keyboard.press(key)
    page.get_by_role("button", name="Save these changes").press("Enter")
    page.get_by_text("Saved 2 predictors.").wait_for()
    assert Register(team.experiment).primary.predictors == ["soil"]


def test_a_column_that_is_known_too_late_is_rejected_on_record(team):
    team.upload()
    data = {"version": 0, "known": ["ndvi"], "too_late": ["soil"], "rationale": "It tracks growth"}
    assert "both as known" in team.pages().post(team.url("predictors:start"), data | {"known": ["soil"]}).text
    team.pages().post(team.url("predictors:start"), data)
    soil = contents(team)["soil"]
    assert (soil["eligibility_status"], soil["available_at_prediction_time"]) == ("rejected", False)
