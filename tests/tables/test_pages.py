from registry.tables import sources
from tests.stages.tables import propose, seal_as_marked
from tests.team import as_file, plots, work

ROLES = {"use": "", "role_1": "target", "target-version": 0}
TABLE = "light,height\n" + "".join(f"{row * 7 % 31},{row * 5 % 23}.5\n" for row in range(30))


def inspected(team, table):
    source = sources.upload(**team.by(), file=as_file(table), settings={}, wanted=None)
    work()
    return source


def test_a_file_that_cannot_be_read_leads_its_watcher_to_the_settings(team):
    source, pages = inspected(team, "größe,target\n1,2\n".encode("cp1252")), team.pages()
    watching = team.url("experiments:job", sources.job_of(source).id)
    answer = pages.get(watching, {"next": source.get_absolute_url(), "either-way": ""}, headers={"HX-Request": "true"})
    assert "Read it again" in pages.get(answer["HX-Redirect"]).text


def test_the_target_is_described_where_its_column_is_chosen(team):
    answers = ROLES | {"target-definition": "To the tip", "target-type": "regression"}
    team.pages().post(inspected(team, TABLE).get_absolute_url(), answers)
    contract = team.experiment.contract()
    assert (contract.name, contract.definition, contract.unanswered()) == ("height", "To the tip", [])


def test_a_description_is_kept_in_the_form_when_no_target_was_chosen(team):
    answers = ROLES | {"role_1": "predictors", "target-definition": "To the tip"}
    page = team.pages().post(inspected(team, TABLE).get_absolute_url(), answers).text
    assert "No column is the target" in page
    assert "To the tip" in page


def test_describing_the_target_overwrites_nobody(team):
    source = inspected(team, TABLE)
    team.describe()
    page = team.pages().post(source.get_absolute_url(), ROLES | {"target-definition": "To the tip"}).text
    assert team.experiment.contract().definition == "Mean of five readings"
    assert "To the tip" in page


def test_a_finding_shows_that_its_repair_waits_for_review(team):
    table = plots()
    table[0]["target"] = ""
    team.upload(table)
    seal_as_marked(team)
    assert "In review" not in team.pages("reviewer").get(team.url("audit:findings")).text
    propose(team, "exclude", table[0]["observation_id"], reason="target_missing")
    assert "In review" in team.pages("reviewer").get(team.url("audit:findings")).text


def test_a_first_audit_is_passed_over_only_if_it_found_nothing(team):
    team.upload(table := plots())
    assert team.pages().get(team.url("audit:findings"), {"onward": ""}).url == team.url("evidence:next")
    team.upload([table[0] | {"target": ""}, *table[1:]])
    assert "A target is blank" in team.pages().get(team.url("audit:findings"), {"onward": ""}).text
