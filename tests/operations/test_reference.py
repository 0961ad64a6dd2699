import re

from django.utils.html import strip_tags


def test_the_reference_lists_every_call_with_its_fields(db, client):
    paths = client.get("/api/v1/schema/").json()["paths"]
    tags = set(re.findall(r'href="\?tag=(\w+)"', client.get("/api/v1/docs/").text))
    pages = " ".join(client.get("/api/v1/docs/", {"tag": tag}).text for tag in tags)
    listed = re.findall(r">([A-Z]+)</span> <code>(/api/.*?)</code>", pages)
    assert sorted(listed) == sorted((method.upper(), path) for path in paths for method in paths[path])
    words = " ".join(strip_tags(pages).split())
    assert "experiment_id UUID, in the path Required" in words
    assert "outcome string Required One of approved, returned, rejected" in words
    assert "results[].number integer" in words
    assert "q string, in the query Words in a name, column or rationale." in words
