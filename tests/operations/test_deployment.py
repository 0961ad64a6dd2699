import json
import os
import re
import shutil
import signal
import socket
import stat
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from click.testing import CliRunner

from benchmarks.servers import PostgreSQL, Redis, Server
from benchmarks.site import Site
from foldlock.cli import main
from foldlock.operations import home, storage
from registry.core.errors import InputError
from tests.operations.installations import Installation

ROOT = Path(__file__).parents[2]
BEHIND_TLS = {"FOLDLOCK_SITE_URL": "https://foldlock.example.org", "FOLDLOCK_TRUSTED_PROXIES": "127.0.0.2"}


@pytest.fixture
def data(monkeypatch, tmp_path):
    monkeypatch.setenv("FOLDLOCK_DATA_DIR", str(tmp_path / "data"))
    return tmp_path / "data"


def test_keys_are_private_and_made_only_once(data):
    CliRunner().invoke(main, ["keys"])
    first = [home.read_key(name) for name in home.KEY_NAMES]
    CliRunner().invoke(main, ["keys"])
    assert [home.read_key(name) for name in home.KEY_NAMES] == first
    assert len(set(first)) == 2
    assert [stat.S_IMODE(path.stat().st_mode) for path in (data, *data.glob("keys/*"))] == [0o700, 0o600, 0o600]


def test_a_short_key_is_refused(data, monkeypatch):
    monkeypatch.setenv("FOLDLOCK_SIGNING_KEY", "secret")
    with pytest.raises(InputError, match="too short"):
        home.read_key("signing")


def test_old_scratch_files_are_cleared_and_stored_files_never(settings, tmp_path):
    settings.DATA_DIR = tmp_path
    for name in ["scratch/old", "scratch/new", "files/sealed/old", "files/sealed/old.partial"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (0, 0) if "old" in name else None)
    storage.clear_leftovers()
    assert {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*") if path.is_file()} == {
        "scratch/new",
        "files/sealed/old",
    }


def test_every_setting_is_in_the_operators_page():
    source = "".join(path.read_text() for path in (ROOT / "foldlock").rglob("*.py") if "client" not in path.parts)
    page = (ROOT / "docs/operating.md").read_text()
    assert [name for name in re.findall(r'"(FOLDLOCK_[A-Z0-9_]+)"', source) if name not in page] == []


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("FOLDLOCK_WEB_THREADS", "0"),
        ("FOLDLOCK_WEB_PROCESSES", "two"),
        ("FOLDLOCK_AUDIT_SLOTS", "0"),
        ("FOLDLOCK_JOB_TIME_FACTOR", "nan"),
        ("FOLDLOCK_LOG_LEVEL", "verbose"),
        ("FOLDLOCK_OPEN_SIGN_UP", "maybe"),
        ("FOLDLOCK_SITE_URL", "localhost:8000"),
        ("FOLDLOCK_TRUSTED_PROXIES", "localhost"),
        ("FOLDLOCK_OIDC_URL", "https://id.example.org"),
        ("REDIS_URL", "127.0.0.1:6379"),
        ("DATABASE_URL", "user:hunter2@host/name"),
        ("DATABASE_PASSWORD_FILE", "no/such/file"),
        ("EMAIL_URL", "hunter2"),
    ],
)
def test_an_unusable_setting_is_named_and_not_quoted(name, value):
    [line] = Site(**{name: value}).run("check", status=2).splitlines()
    assert name in line
    assert "hunter2" not in line


def test_an_empty_setting_is_unset():
    site = Site(FOLDLOCK_WEB_THREADS="", FOLDLOCK_LOG_LEVEL=" ", FOLDLOCK_OPEN_SIGN_UP="Yes")
    assert site.shell("from django.conf import settings as s; print(s.WEB_THREADS, s.OPEN_SIGN_UP)") == "8 True\n"


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("smtp+tls://a%40b:p%2Fw@mail.example.org", "mail.example.org 587 a@b p/w True False"),
        ("smtp+ssl://name:word@mail.example.org:2465", "mail.example.org 2465 name word False True"),
    ],
)
def test_the_mail_server_is_read_from_its_address(url, expected):
    parts = "m.host, m.port, m.username, m.password, m.use_tls, m.use_ssl"
    script = f"from django.core.mail import mailers; m = mailers.default; print({parts})"
    assert Site(EMAIL_URL=url).shell(script).strip() == expected


def test_a_data_folder_takes_one_embedded_server(data, monkeypatch):
    monkeypatch.delenv("REDIS_URL", raising=False)
    with home.sole_server():
        result = CliRunner().invoke(main, ["serve", "--port", "0"])
    assert (result.exit_code, "Another server is using" in result.output, home.last_address()) == (2, True, "")


def test_a_port_in_use_gets_a_message():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = CliRunner().invoke(main, ["serve", "--port", str(taken.getsockname()[1])])
    assert (result.exit_code, "Try another --port" in result.output) == (2, True)


@pytest.mark.services
def test_a_first_start_prints_the_link_for_the_first_account(running):
    site = running(Site())
    link = re.search(r"works once: (\S+)", site.log())[1]
    assert "password1" in httpx.get(link, follow_redirects=True, trust_env=False).text


@pytest.mark.services
def test_a_worker_leaves_quietly_on_ctrl_c(shared):
    (worker := shared.add_worker()).stop(signal.SIGINT)
    assert (worker.process.returncode, "Aborted" in worker.log()) == (0, False)


@pytest.mark.services
def test_a_shared_installation_does_not_invent_its_keys(running):
    assert "foldlock keys" in Site(REDIS_URL=running(Redis()).url).run("worker", status=2)


@pytest.mark.services
def test_behind_a_tls_proxy_the_deployment_checklist_is_clean(running):
    site = running(Site(**BEHIND_TLS))
    assert "no issues" in site.run("check", "--deploy")
    headers = {"Host": "foldlock.example.org", "X-Forwarded-Proto": "https"}
    proxy = httpx.Client(transport=httpx.HTTPTransport(local_address="127.0.0.2"), trust_env=False)
    page = proxy.get(f"{site.url}/accounts/login/", headers=headers)
    assert (page.status_code, "Secure" in page.headers["Set-Cookie"]) == (200, True)
    assert "max-age" in page.headers["Strict-Transport-Security"]
    assert httpx.get(f"{site.url}/accounts/login/", headers=headers, trust_env=False).status_code == 301


@pytest.mark.services
def test_https_without_a_proxy_is_refused_rather_than_redirecting_for_ever():
    site = Site(FOLDLOCK_SITE_URL=BEHIND_TLS["FOLDLOCK_SITE_URL"])
    assert "FOLDLOCK_TRUSTED_PROXIES" in site.run("serve", "--port", site.port, status=2)


class Container(Site):
    """A Compose service's own command and health check, with its volumes as folders and its hosts on loopback."""

    def __init__(self, service, places):
        super().__init__()
        self.service = service
        for name, value in service["environment"].items():
            self.environment[name] = re.sub("|".join(places), lambda place: places[place[0]], value)
        self.environment |= {"FOLDLOCK_DATA_DIR": places["/data"], "FOLDLOCK_PORT": str(self.port)}
        self.environment["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        self.words = [re.sub("|".join(places), lambda place: places[place[0]], word) for word in service["command"]]

    def command(self):
        return self.words

    def start(self):
        Server.start(self)

    def answers(self):
        form, *words = self.service["healthcheck"]["test"]
        words = ["sh", "-c", words[0].replace("$$", "$")] if form == "CMD-SHELL" else words
        return not subprocess.run(words, env=self.environment, capture_output=True).returncode


@pytest.fixture
def services(tmp_path):
    shutil.copy(ROOT / "docker-compose.yml", tmp_path)
    config = subprocess.check_output(["docker-compose", "config", "--format", "json"], cwd=tmp_path)
    return json.loads(config)["services"]


@pytest.mark.services
@pytest.mark.tools
def test_compose_publishes_only_the_site_and_only_on_loopback(services):
    published = [(name, port["host_ip"]) for name, service in services.items() for port in service.get("ports", [])]
    assert published == [("web", "127.0.0.1")]


@pytest.mark.services
@pytest.mark.tools
def test_the_compose_commands_make_a_working_site(services, running, tmp_path):
    places = {f"/{name}": str(tmp_path / name) for name in ("data", "keys", "password", "tmp")}
    for folder in places.values():
        Path(folder).mkdir()
    keys = Container(services["keys"], places)
    subprocess.run(keys.command(), env=keys.environment, check=True)
    postgresql = running(PostgreSQL((tmp_path / "password/postgres").read_text()))
    places |= {"postgres://foldlock@postgres/foldlock": postgresql.new_database()}
    places |= {"redis://redis:6379/0": running(Redis()).url}
    running(Container(services["worker"], places))
    installation = Installation(running(Container(services["web"], places)), running)
    installation.finish(installation.upload())
    assert installation.is_sound()
