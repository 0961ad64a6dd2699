import pytest
from django.core import mail
from django.urls import reverse

from registry.core.errors import InputError
from registry.experiments.actions import configure
from registry.experiments.refusals import Blocked, Forbidden
from registry.experiments.tokens import issue_token
from registry.experiments.versions import Stale
from registry.reviews import actions
from registry.reviews.models import Proposal
from tests.stages.tables import propose
from tests.team import Team, plots, work


@pytest.fixture(autouse=True)
def table(team):
    team.upload(plots(12))


def exclusion(team, key=1, **more):
    return propose(team, "exclude", keys=[key], reason="outside_domain", **more)


def test_nobody_approves_what_they_wrote(team):
    with pytest.raises(Forbidden, match="someone else"):
        team.approve(exclusion(team, who="owner"), "owner")


def test_nobody_approves_what_they_edited(team):
    proposal = exclusion(team)
    proposal = exclusion(team, 2, who="owner", revising=(proposal, proposal.checksum))
    with pytest.raises(Forbidden):
        team.approve(proposal, "owner")


def test_an_analyst_cannot_review(team):
    with pytest.raises(Forbidden):
        team.approve(exclusion(team, who="owner"), "analyst")


def test_a_review_of_what_has_since_changed_is_void(team):
    proposal = exclusion(team)
    read = proposal.checksum
    exclusion(team, 2, revising=(proposal, read))
    with pytest.raises(Blocked, match="revised"):
        actions.review(actor=team.reviewer, proposal=proposal, outcome="approved", checksum=read)


def test_two_revisers_do_not_overwrite_each_other(team):
    proposal = exclusion(team)
    read = proposal.checksum
    exclusion(team, 2, revising=(proposal, read))
    with pytest.raises(Stale):
        exclusion(team, 3, who="owner", revising=(proposal, read))


def test_a_proposal_is_approved_once(team):
    team.approve(proposal := exclusion(team))
    with pytest.raises(Blocked):
        team.approve(proposal, "owner")


def test_returning_needs_a_comment_and_puts_it_in_the_authors_inbox(team):
    verdict = {"actor": team.reviewer, "proposal": (proposal := exclusion(team)), "checksum": proposal.checksum}
    with pytest.raises(InputError):
        actions.review(**verdict, outcome="returned")
    actions.review(**verdict, outcome="returned", comment="Which sheet?")
    assert list(Proposal.objects.inbox_of(team.analyst)) == [proposal]
    assert not Proposal.objects.inbox_of(team.reviewer)


def test_an_inbox_goes_by_its_readers_own_role_and_lists_a_proposal_once(team):
    proposal = exclusion(team)
    inboxes = [list(Proposal.objects.inbox_of(user)) for user in (team.owner, team.reviewer, team.analyst, team.viewer)]
    assert inboxes == [[proposal], [proposal], [], []]
    team.reviewer.memberships.update(is_active=False)
    assert not Proposal.objects.inbox_of(team.reviewer)


def test_a_token_for_one_experiment_sees_and_reviews_only_its_part_of_the_inbox(team):
    waiting, api = exclusion(team), team.api("reviewer")
    batch = {"outcome": "approved", "proposals": [{"id": waiting.id, "checksum": waiting.checksum}]}
    for experiment, count in [(Team.gather(title="Another").experiment, 0), (team.experiment, 1)]:
        _, secret = issue_token(user=team.reviewer, name="notebook", experiment=experiment)
        api.credentials(HTTP_AUTHORIZATION=f"Bearer {secret}")
        assert len(api.get(reverse("api:reviews:inbox")).json()["results"]) == count
        assert api.post(reverse("api:reviews:inbox"), batch).json()["reviewed"] == count


def test_under_self_review_an_owners_submission_is_approved_on_the_record(team):
    configure(**team.by("owner"), self_review=True)
    assert exclusion(team, who="owner").reviews.get().is_self_review
    assert exclusion(team, 2, who="analyst").state == "pending"


def test_a_batch_approves_what_was_shown_and_passes_over_what_changed(team):
    first, second = exclusion(team), exclusion(team, 2)
    shown = [f"{proposal.id}:{proposal.checksum}" for proposal in (first, second)]
    exclusion(team, 3, revising=(second, second.checksum))
    page = team.pages("reviewer").post(reverse("reviews:inbox"), {"chosen": shown, "outcome": "approved"}, follow=True)
    assert [proposal.state for proposal in team.experiment.proposals.all()] == ["approved", "pending"]
    assert "revised after you read it" in page.text


def test_the_api_reviews_by_checksum(team):
    (waiting,) = exclusion(team) and team.api("reviewer").get(reverse("api:reviews:inbox")).json()["results"]
    url = team.url("api:reviews:reviews", waiting["id"])
    assert team.api("reviewer").post(url, {"outcome": "approved", "checksum": "other"}).status_code == 409
    assert team.api("reviewer").post(url, {"outcome": "approved", "checksum": waiting["checksum"]}).status_code == 201


def test_the_inbox_takes_as_many_queries_for_many_as_for_one(team, django_assert_max_num_queries):
    for key in range(1, 13):
        exclusion(team, key)
    client = team.pages("reviewer")
    with django_assert_max_num_queries(6):
        assert len(client.get(reverse("reviews:inbox")).context["page"]) == 12


def test_reviewers_who_want_it_get_email_and_the_author_hears_back(team, settings):
    settings.EMAIL_ENABLED = True
    team.owner.wants_email = False
    team.owner.save()
    proposal = exclusion(team)
    work()
    team.approve(proposal)
    assert [message.to for message in mail.outbox] == [[team.reviewer.email], [team.analyst.email]]


def test_a_comment_stays_text(team):
    proposal = exclusion(team)
    page = team.pages("reviewer").post(
        team.url("reviews:comment", proposal.id), {"text": "<b>x</b> ![](//a/b)"}, follow=True
    )
    assert "&lt;b&gt;x" in page.text
    assert '<img src="//a' not in page.text


def test_a_proposal_that_is_sent_twice_waits_once_with_its_grounds_in_the_inbox(team):
    assert exclusion(team) == exclusion(team)
    assert team.pages("reviewer").get(reverse("reviews:inbox")).text.count("The field sheet") == 1
