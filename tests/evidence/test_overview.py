from django.db import connection
from django.test.utils import CaptureQueriesContext

from predictors.register import snapshot
from registry.experiments import actions
from registry.experiments.models import Experiment
from registry.ledger import chain
from registry.plans.actions import submit_plan
from registry.plans.drafts import current_draft
from registry.reviews.actions import review
from tests.stages.plans import draft, ready
from tests.stages.release import score
from tests.stages.tables import propose


def queries(client, url):
    with CaptureQueriesContext(connection) as made:
        assert client.get(url).status_code == 200
    return len(made)


def next_step(team, who="analyst"):
    step = team.api(who).get(team.url("api:evidence:steps")).json()["next_step"]
    return step and (step["title"], step["move"])


def test_the_list_is_searched_filtered_and_private(team):
    actions.create_experiment(actor=team.analyst, title="River levels", claim="future")
    titles = lambda **query: [it.title for it in team.pages().get("/", query).context["page"]]  # noqa: E731
    assert titles() == ["River levels", "Meadow heights"]
    assert (titles(q="HEIGHTS mea"), titles(role="owner"), titles(q="%")) == (["Meadow heights"], ["River levels"], [])
    assert "Start your first experiment" in team.pages("outsider").get("/").text


def test_the_list_and_the_history_take_no_more_queries_as_they_grow(team):
    pages, urls = team.pages("owner"), ["/", team.url("evidence:history")]
    before = [queries(pages, url) for url in urls]
    for number in range(30):
        actions.create_experiment(actor=team.owner, title=f"Trial {number}", claim="new-row")
        actions.configure(**team.by("owner"), title=f"Meadows {number}")
    assert [queries(pages, url) for url in urls] == before


def test_the_next_step_follows_the_path_and_says_whose_move_it_is(team):
    assert next_step(team) == ("Describe the task", "an analyst")
    ready(team)
    assert next_step(team) == ("Freeze the plan", "an analyst")
    proposal = submit_plan(**team.by())
    assert next_step(team) == ("Freeze the plan", "a reviewer")
    team.approve(proposal)
    assert next_step(team) == ("Develop models", "an analyst")
    score(team)
    assert "The final test has its score" in team.pages().get(team.url("evidence:home")).text


def test_every_entry_of_a_whole_experiment_reads_as_a_sentence(team):
    score(team)
    lines = team.api("viewer").get(team.url("api:evidence:history")).json()["results"]
    assert not [line for line in lines if line["what"] == line["kind"] or "(withheld)" in line["what"]]
    frozen = (
        team.pages().get(team.url("evidence:history"), {"topic": "plan", "actor": team.reviewer.id}).context["lines"]
    )
    assert [(line.who, line.what) for line in frozen] == [("reviewer", "froze version 1 of the plan")]


def test_history_pages_miss_no_entry(team):
    for _ in range(60):
        last = chain.append(team.experiment.id, "link.made")
    first = team.pages().get(team.url("evidence:history")).context
    second = team.pages().get(team.url("evidence:history"), {"before": first["older"]}).context
    assert [line.entry.number for line in first["lines"] + second["lines"]] == list(range(last.number, 0, -1))


def test_a_template_brings_the_descriptions_and_no_data_or_people(team):
    ready(team)
    actions.add_reasons(**team.by(), reasons=["flooded"])
    draft(team, budget=7, opens_on="2030-01-01")
    copy = Experiment.objects.get(
        id=team.api("viewer").post(team.url("api:evidence:copies"), {"title": "Next"}).json()["id"]
    )
    assert copy.task_card().content() == team.experiment.task_card().content()
    assert (copy.contract().name, copy.own_reasons, len(snapshot(copy)["entries"])) == ("height", ["flooded"], 3)
    assert (current_draft(copy).budget, current_draft(copy).opens_on) == (7, "")
    assert (copy.sources.count(), copy.rounds.count(), copy.memberships.get().user) == (0, 0, team.viewer)


def test_the_api_searches_and_filters_the_list_too(team):
    actions.create_experiment(actor=team.analyst, title="River levels", claim="future")

    def titles(**query):
        return [it["title"] for it in team.api().get("/api/v1/experiments/", query).json()["results"]]

    assert (titles(q="HEIGHTS mea"), titles(role="owner"), titles(q="%")) == (["Meadow heights"], ["River levels"], [])


def test_the_list_is_searched_by_target_and_filtered_by_the_tests_state(team):
    ready(team, name="sward")
    actions.create_experiment(actor=team.analyst, title="River levels", claim="future")
    found = [
        team.pages().get("/", query).context["page"]
        for query in ({"q": "swa"}, {"state": "sealed"}, {"state": "unreserved"})
    ]
    assert [[it.title for it in page] for page in found] == [["Meadow heights"], ["Meadow heights"], ["River levels"]]


def test_a_returned_decision_comes_before_reserving(team):
    team.describe()
    team.upload()
    proposal = propose(team, "exclude", keys=[1], reason="outside_domain")
    assert next_step(team)[0] == "Reserve the final test"
    review(actor=team.reviewer, proposal=proposal, outcome="returned", checksum=proposal.checksum, comment="Why?")
    assert next_step(team)[0] == "Audit and repair the table"


def test_editing_after_the_score_says_what_an_amendment_would_cost(team):
    score(team)
    assert "spends it" in team.pages().get(team.url("predictors:feature-set", "primary")).text
