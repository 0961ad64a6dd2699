import pytest
from django.test import client


@pytest.fixture(autouse=True)
def lighter_client(monkeypatch):
    """The test client copies the context of every template that is drawn. Only the page's own is needed here."""
    store = client.store_rendered_templates

    def store_the_first(stored, **drawn):
        if not stored:
            store(stored, **drawn)

    monkeypatch.setattr(client, "store_rendered_templates", store_the_first)
