"""What someone outside the team reads and takes away."""

import re
from zipfile import ZipFile

from tests.stages import release
from tests.stages.evidence import build_package, share
from tests.team import work


def test_an_anonymous_log_numbers_its_people_once(team, client):
    release.score(team)
    page = client.get(f"/registrations/{share(team)}/").text
    assert set(re.findall(r"<td>(Person[^<]*)<", page)) == {"Person 1"}


def test_only_the_report_on_the_site_has_links_and_a_script(team, client):
    address = f"/registrations/{share(team)}/"
    assert f'<a href="{address}">' in client.get(f"{address}report/").text
    with ZipFile(build_package(team)) as package:
        copies = [package.read("report.html").decode(), client.get(f"{address}report/?download=yes").text]
    assert [re.findall(r"<a |<script", copy) for copy in copies] == [[], []]


def test_each_way_to_the_package_says_how_to_verify_it(team, client):
    address = f"/registrations/{share(team)}/"
    client.post(f"{address}prepare/")
    work()
    with ZipFile(build_package(team)) as package:
        readme = package.read("README.txt").decode()
    for text in (client.get(address).text, client.get(f"{address}prepare/").text, readme):
        assert "--key foldlock-key.json" in text
        assert "pipx install ." in text
