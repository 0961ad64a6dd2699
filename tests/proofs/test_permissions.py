"""Every route and method against everyone. A new route is held to the default until `rights` lists it."""

from dataclasses import dataclass, replace

import pytest
from django.forms import BaseForm
from django.test import Client
from django.urls import reverse
from rest_framework.test import APIClient

from registry.experiments import actions, members, tokens
from tests.proofs.bodies import api_body, page_body
from tests.proofs.isolation import EFFORT, tables_written, undone
from tests.proofs.rights import MEMBERS, WHO_MAY, WRITERS
from tests.proofs.routes import Address, addresses, routes
from tests.proofs.scenes import Scene
from tests.team import ROLES, Team, person

PURPOSES = {True: "read", False: "write"}
TITLE = "Meadow heights"

#: What a refusal may write: a sign-in's own upkeep, and for the release endpoint its record of the refusal.
UPKEEP = {"django_session", "knox_authtoken"}
TRAIL = {"ledger_entry", "release_tally"}
#: What belongs to a person or to the machinery, and to no experiment's record.
OUTSIDE_THE_RECORD = UPKEEP | {"experiments_user", "experiments_apitoken", "jobs_job"}


@dataclass
class Request:
    address: Address
    method: str
    body: dict
    #: Which half of the table applies.
    purpose: str = "read"

    @property
    def allowed(self):
        name = self.address.route.name
        plain = name.removeprefix("api:")
        for people, names in WHO_MAY[self.purpose]:
            if {name, plain, f"{self.method}:{plain}"} & set(names.split()):
                return people
        return MEMBERS if self.purpose == "read" else WRITERS


@dataclass
class Caller:
    pages: Client | None
    api: APIClient

    def ask(self, request):
        """The answer, and the tables that were written for it. Nothing stays written."""
        address, method, body = request.address, request.method, request.body
        client = self.api if address.route.is_api else self.pages
        client.raise_request_exception = False
        has_file = any(hasattr(value, "read") for value in body.values())
        encoding = {"format": "multipart" if has_file else "json"} if address.route.is_api and method != "GET" else {}
        for value in body.values():
            getattr(value, "seek", int)(0)
        with undone(), tables_written() as written:
            answer = getattr(client, method.lower())(address.url, body or None, **encoding)
            answer.getvalue()
        return answer, written - UPKEEP


@pytest.fixture
def elsewhere(team):
    """An experiment of the outsider's, which the owner may read."""
    experiment = actions.create_experiment(actor=team.outsider, title="Elsewhere", claim="new-row")
    members.add_member(actor=team.outsider, experiment=experiment, username="owner", role="viewer")
    return Team(experiment, *[team.outsider] * 5)


@pytest.fixture
def callers(team, elsewhere):
    team.former = person("former")
    members.add_member(**team.by("owner"), username="former", role="owner")
    people = {name: name for name in (*ROLES, "outsider")} | {"former member": "former"}
    found = {name: Caller(team.pages(who), team.api(who)) for name, who in people.items()}
    members.remove_member(**team.by("owner"), user=team.former)
    secret = tokens.issue_token(user=team.owner, name="narrow", experiment=elsewhere.experiment)[1]
    narrow = Caller(None, APIClient(HTTP_AUTHORIZATION=f"Bearer {secret}"))
    return found | {"token for another experiment": narrow, "anonymous": Caller(Client(), APIClient())}


def refusal_for(name, address):
    """A stranger cannot tell this experiment from one that does not exist."""
    if name == "anonymous":
        return {401} if address.route.is_api else {302}
    return {404} if name not in MEMBERS and "experiment_id" in address.arguments else {403, 404, 405}


def faults_of(name, caller, request):
    (answer, written), address = caller.ask(request), request.address
    status, is_sent_to_sign_in = answer.status_code, answer.get("Location", "").startswith(reverse("account_login"))
    is_allowed = name in request.allowed
    may_be_refused = (request.method, request.purpose) == ("POST", "read")
    if is_allowed and ((status in (401, 403) and not may_be_refused) or status >= 500 or is_sent_to_sign_in):
        yield f"was refused with {status}"
    if not is_allowed and (status not in refusal_for(name, address) or (status == 302 and not is_sent_to_sign_in)):
        yield f"was not refused, but got {status}"
    if written - OUTSIDE_THE_RECORD - TRAIL and "ledger_entry" not in written:
        yield f"wrote {sorted(written)} with no ledger entry"
    may_write = is_allowed and request.purpose == "write"
    if not may_write and written - (TRAIL if address.route.name.endswith("release:release") else set()):
        yield f"wrote {sorted(written)}"
    is_let_in = name in MEMBERS or {"key", "secret"} & address.arguments.keys()
    if not is_let_in and TITLE.encode() in getattr(answer, "content", b""):
        yield "saw the experiment's title"


def requests_in(scene, owner, among=None):
    """One address of each route, with each of its methods and a body that its forms accept."""
    first = {address.route: address for address in reversed(addresses(scene, among))}
    for route, address in first.items():
        if route.is_api:
            for method in route.methods:
                is_read = method == "GET"
                yield Request(address, method, {} if is_read else api_body(address, method, scene), PURPOSES[is_read])
        else:
            yield from page_requests(address, scene, owner)


def page_requests(address, scene, owner):
    """A page that takes only a POST is a write throughout. One that ignores a POST is a read throughout."""
    shown, _ = owner.ask(Request(address, "GET", {}))
    yield Request(address, "GET", {}, PURPOSES[shown.status_code != 405])
    post = Request(address, "POST", page_body(address, shown, scene))
    answer, written = owner.ask(post)
    context = answer.context.flatten().values() if answer.context else ()
    has_errors = any(isinstance(value, BaseForm) and value.errors for value in context)
    is_ignored = answer.status_code == shown.status_code and not (written or has_errors)
    yield replace(post, purpose=PURPOSES[is_ignored])


def worth_trying(callers, request):
    """All who may not. Of those who may, the one with the fewest rights stands for the rest unless effort is raised."""
    able = [name for name in callers if request.address.route.is_api or callers[name].pages]
    allowed = [name for name in reversed(able) if name in request.allowed]
    stood_for = allowed[1:] if EFFORT == 1 and "experiment_id" in request.address.arguments else []
    return [name for name in able if name not in stood_for]


def test_each_caller_may_do_what_the_table_says_and_no_more(team, callers):
    faults = [
        f"{request.method} {request.address.route.name}: {name} {fault}"
        for request in requests_in(Scene(team).opened(), callers["owner"])
        for name in worth_trying(callers, request)
        for fault in faults_of(name, callers[name], request)
    ]
    assert not faults, "\n".join(faults)


def test_an_owner_reaches_nothing_of_another_experiment_through_their_own(team, callers, elsewhere):
    scene, let_in = Scene(team).frozen(), []
    elsewhere.upload()
    with_ids = [route for route in routes() if sum(name.endswith("_id") for name in route.arguments) > 1]
    for request in requests_in(scene, callers["owner"], with_ids):
        url = request.address.url.replace(str(team.experiment.id), str(elsewhere.experiment.id))
        answer, written = callers["outsider"].ask(replace(request, address=replace(request.address, url=url)))
        if answer.status_code not in (404, 405) or written:
            let_in.append(f"{request.method} {request.address.route.name}: {answer.status_code} {sorted(written)}")
    assert with_ids
    assert not let_in, "\n".join(let_in)
