import pytest

from foldlock import Client
from registry.experiments import tokens


@pytest.fixture
def sign_in(team, live_server, transactional_db, monkeypatch):
    """`sign_in("owner")` opens the team's experiment on a live server, and sets the variables that examples read."""
    clients = []

    def open_as(who="analyst"):
        monkeypatch.setenv("FOLDLOCK_URL", live_server.url)
        monkeypatch.setenv("FOLDLOCK_TOKEN", tokens.issue_token(user=getattr(team, who), name="notebook")[1])
        clients.append(Client(progress=False))
        return clients[-1].experiment(team.experiment.id)

    yield open_as
    for client in clients:
        client.api.close()
